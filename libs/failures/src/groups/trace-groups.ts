// Whether each group is new against the baseline, and where it began.
import {
  type Cluster,
  countNew,
  type EarlierRun,
  type Failure,
  findStart,
  listFollowed,
} from '#core';
import { DefaultBranch, loadBaseline } from '#gates';
import type { Rows, Tx } from '#platform';
import { type FailureGroup, GitRef, groupBy } from '#protocol';
import { listJudgedResults, listRecentRuns, type RecentRun } from '#runs';

const MAX_RUNS_TRACED = 50;

/** A revision whose failures are grouped. */
export interface Source extends Pick<Rows.RunRevision, 'profileId' | 'git' | 'createdAt'> {
  run: Rows.Run;
  agent: Rows.Agent;
}

type Traced = Cluster<Failure & { source: Source }>;
type Past = Pick<FailureGroup, 'new_count' | 'began'>;

/** By the id of each group. */
export async function traceGroups(
  tx: Tx,
  clusters: readonly Traced[],
  sources: readonly Source[],
): Promise<Map<string, Past>> {
  const past = new Map<string, Past>();
  const ownRunIds = sources.map(({ run }) => run.id);
  const byCandidate = groupBy(clusters, ({ example }) =>
    JSON.stringify([example.agent, example.profile]),
  );
  for (const ofCandidate of byCandidate.values()) {
    const [first] = ofCandidate;
    if (!first) continue;
    const { source } = first.example;
    const branch = await DefaultBranch.open(tx, source.agent, ownRunIds);
    const baseline = await loadBaseline(tx, branch, source.profileId);
    const outcomes = new Map(baseline?.scenarios.map((one) => [one.scenario_id, one.outcome]));
    const runs = source.run.commit === null ? [] : await listEarlierRuns(tx, branch, source);
    const earlier = await withResults(tx, runs, source, ofCandidate);

    for (const cluster of ofCandidate) {
      const { id, localId, commit } = cluster.example.source.run;
      const own = { run_id: id, local_id: localId, commit };
      past.set(cluster.id, {
        new_count: baseline && countNew(cluster, outcomes),
        began: findStart(cluster, own, earlier, runs.length === MAX_RUNS_TRACED),
      });
    }
  }
  return past;
}

/** Newest first: those of the run's own branch, and then the default branch's before them. */
async function listEarlierRuns(tx: Tx, main: DefaultBranch, source: Source): Promise<RecentRun[]> {
  const { run, agent, profileId } = source;
  const branch = GitRef.safeParse(source.git).data?.branch;
  const before = run.startedAt < source.createdAt ? run.startedAt : source.createdAt;
  const runs = branch
    ? await listRecentRuns(tx, agent.id, { branch, profileId, before, take: MAX_RUNS_TRACED })
    : [];
  if (runs.length === MAX_RUNS_TRACED) return runs;

  const oldest = runs.at(-1)?.startedAt ?? before;
  for await (const other of main.runs()) {
    if (other.profileId === profileId && other.startedAt < oldest) runs.push(other);
    if (runs.length === MAX_RUNS_TRACED) break;
  }
  return runs;
}

async function withResults(
  tx: Tx,
  runs: readonly RecentRun[],
  { agent, profileId }: Source,
  clusters: readonly Traced[],
): Promise<EarlierRun[]> {
  const rows = await listJudgedResults(
    tx,
    runs.map(({ revisionId }) => revisionId),
    clusters.flatMap(listFollowed).map(({ scenario_id: id }) => id),
  );
  const byRevision = groupBy(rows, (row) => row.revision_id);
  const owner = { agent: agent.localId, profile: profileId };
  return runs.map(({ id, localId, commit, revisionId }) => ({
    run_id: id,
    local_id: localId,
    commit,
    results: new Map(
      byRevision
        .get(revisionId)
        ?.map((row) => [row.scenario_id, row.outcome === 'passed' ? null : { ...row, ...owner }]),
    ),
  }));
}
