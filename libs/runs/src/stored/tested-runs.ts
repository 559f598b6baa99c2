// Finds runs by the code that they tested. The server makes a run's id at its first upload, so the
// ids are in an order that no client's clock can upset.
import { Prisma, type Rows, type Tx } from '#platform';
import type { Result, TestedCode, Totals } from '#protocol';
import { underCurrentRules } from '../verify/regrade.js';

/** The ids of a project's runs of this code, oldest first. */
export async function listRunsOfCode(
  tx: Tx,
  projectId: string,
  { commit, changes }: TestedCode,
): Promise<string[]> {
  const runs = await tx.run.findMany({
    where: { projectId, commit, changes: changes ?? null },
    select: { id: true },
    orderBy: { id: 'asc' },
  });
  return runs.map(({ id }) => id);
}

export function countRunsOfCommit(tx: Tx, projectId: string, commit: string): Promise<number> {
  return tx.run.count({ where: { projectId, commit } });
}

/** The id of the run that an agent uploaded last. A test-mode run is only the last resort. */
export async function findLatestRunId(tx: Tx, agentId: string): Promise<string | null> {
  const find = (latest?: { testMode: false }): Promise<{ id: string } | null> =>
    tx.run.findFirst({ where: { agentId, latest }, select: { id: true }, orderBy: { id: 'desc' } });
  return ((await find({ testMode: false })) ?? (await find()))?.id ?? null;
}

/** Who uploaded each revision of a run, oldest first. */
export function listUploaders(
  tx: Tx,
  runId: string,
): Promise<Pick<Rows.RunRevision, 'number' | 'uploadedBy'>[]> {
  return tx.runRevision.findMany({
    where: { runId },
    select: { number: true, uploadedBy: true },
    orderBy: { number: 'asc' },
  });
}

/** When a project first got a run from a git checkout. */
export async function findFirstGitUpload(tx: Tx, projectId: string): Promise<Date | null> {
  const [row] = await tx.$queryRaw<{ first: Date | null }[]>`
    SELECT min(v.created_at) AS first FROM runs r JOIN run_revisions v ON v.run_id = r.id
    WHERE r.project_id = ${projectId}::uuid AND v.git IS NOT NULL`;
  return row?.first ?? null;
}

/** A run at one of its revisions. */
export type RecentRun = Pick<Rows.Run, 'id' | 'localId' | 'commit' | 'changes'> &
  Pick<Rows.RunRevision, 'git' | 'uploadedBy' | 'profileId' | 'completion' | 'verification'> &
  Pick<Totals, 'planned' | 'passed' | 'failed'> & {
    revisionId: string;
    revision: number;
    startedAt: Date;
    uploadedAt: Date;
    decidedTrials: number;
    hasOtherVersions: boolean;
    /** It is verified, and not in test mode. */
    isEvidence: boolean;
  };

type RunChoice =
  | { ids: readonly string[] }
  | { revisionId: string }
  | { skip: number; take: number }
  | { branch: string; profileId: string | null; before: Date; take: number };

const IS_EVIDENCE = Prisma.sql`NOT v.test_mode AND v.verification <> 'pending'`;

function toClauses(which: RunChoice): [chosen: Prisma.Sql, page?: Prisma.Sql] {
  const { sql } = Prisma;
  if ('ids' in which) return [sql`r.id = ANY (${which.ids}::uuid[])`];
  if ('revisionId' in which) return [sql`v.id = ${which.revisionId}::uuid AND ${IS_EVIDENCE}`];
  if ('skip' in which) {
    const page = sql`LIMIT ${which.take} OFFSET ${which.skip}`;
    return [sql`(v.git ->> 'pull_request') IS DISTINCT FROM 'true'`, page];
  }
  const ofBranch = sql`
    v.id = r.latest_id AND ${IS_EVIDENCE} AND v.git ->> 'branch' = ${which.branch}
    AND v.profile_id IS NOT DISTINCT FROM ${which.profileId}::text
    AND least(r.started_at, v.created_at) < ${which.before}`;
  return [ofBranch, sql`LIMIT ${which.take}`];
}

/**
 * An agent's runs, newest first, each once for every revision, the latest first. A page has no
 * upload of a pull request. A date in the future counts as the time of the upload, or that run
 * would stay the newest.
 */
export function listRecentRuns(tx: Tx, agentId: string, which: RunChoice): Promise<RecentRun[]> {
  const [chosen, page = Prisma.empty] = toClauses(which);
  return tx.$queryRaw`
    SELECT r.id, r.local_id AS "localId", r.commit, r.changes, v.id AS "revisionId",
           v.number AS revision, v.git, v.uploaded_by AS "uploadedBy", v.profile_id AS "profileId",
           v.completion::text, v.verification::text, v.created_at AS "uploadedAt",
           least(r.started_at, v.created_at) AS "startedAt",
           v.trials_passed + v.trials_failed AS "decidedTrials",
           v.planned, v.passed, v.failed,
           v.number > 1 OR r.reused_local_id AS "hasOtherVersions",
           ${IS_EVIDENCE} AS "isEvidence"
    FROM runs r JOIN run_revisions v ON v.run_id = r.id
    WHERE r.agent_id = ${agentId}::uuid AND ${chosen}
    ORDER BY least(r.started_at, v.created_at) DESC, r.id DESC, v.number DESC ${page}`;
}

export type FirstResult = Pick<
  Result,
  'scenario_id' | 'outcome' | 'compromised' | 'definition_digest'
> & { revisionId: string };

/** Each scenario's result in the first of these revisions that has it, found by an index alone. */
export function listFirstResults(tx: Tx, revisionIds: readonly string[]): Promise<FirstResult[]> {
  return tx.$queryRaw`
    SELECT t.scenario_id, t.outcome::text, t.compromised, t.definition_digest,
           t.revision_id AS "revisionId"
    FROM (
      SELECT scenario_id, min(place) AS place
      FROM unnest(${revisionIds}::uuid[]) WITH ORDINALITY AS asked (id, place),
           LATERAL (SELECT scenario_id FROM results WHERE revision_id = asked.id OFFSET 0) tried
      GROUP BY scenario_id
    ) first,
    LATERAL (
      SELECT * FROM results
      WHERE revision_id = (${revisionIds}::uuid[])[first.place]
        AND scenario_id = first.scenario_id AND is_worst OFFSET 0
    ) t
    ORDER BY t.scenario_id`;
}

/**
 * The versions that a revision answers to: every other revision of its run, later ones too, or a
 * stale copy could be gated in place of one that failed; and earlier uploads under the same id.
 */
export async function listOtherVersions(
  tx: Tx,
  run: Rows.Run,
  revision: Rows.RunRevision,
): Promise<Rows.RunRevision[]> {
  const stored = await tx.runRevision.findMany({
    where: {
      id: { not: revision.id },
      run: { agentId: run.agentId, localId: run.localId },
      OR: [{ runId: run.id }, { createdAt: { lte: revision.createdAt } }],
    },
    orderBy: [{ createdAt: 'asc' }, { number: 'asc' }],
  });
  const versions: Rows.RunRevision[] = [];
  for (const version of stored) versions.push(await underCurrentRules(tx, version));
  return versions;
}
