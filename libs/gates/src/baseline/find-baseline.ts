import { type CandidateFacts, outcomeOfRun } from '#core';
import type { Tx } from '#platform';
import { Actor, type Baseline } from '#protocol';
import {
  findRevisionWithRun,
  listOtherVersions,
  requireRevision,
  requireRun,
  REVISIONS,
} from '#runs';
import { findAgent } from '#sync';
import { loadRewrites } from '../evidence/load-rewrites.js';
import { DefaultBranch, type PastRun } from './default-branch.js';

/** Undefined stands for any profile. */
type Profile = string | null | undefined;

interface BaselineRun extends Pick<
  PastRun,
  'id' | 'localId' | 'revisionId' | 'revision' | 'profileId'
> {
  wholeDecisionId?: string | null;
  pin?: Pick<Baseline, 'pinned_by' | 'pinned_at'>;
}

/** The newest run of an agent's baseline, or its pin. */
export async function findBaseline(
  tx: Tx,
  agentId: string,
  exceptRunId?: string,
  profile?: Profile,
): Promise<{ baseline: Baseline } | null> {
  const agent = await findAgent(tx, agentId);
  if (!agent) return null;
  const branch = await DefaultBranch.open(tx, agent, exceptRunId ? [exceptRunId] : []);
  const [first] = await listBaselineRuns(tx, branch, profile);
  return first ? { baseline: present(branch, first) } : null;
}

/** For each scenario, its result in the pinned run, else in the latest passing one that tried it. */
export async function loadBaseline(
  tx: Tx,
  branch: DefaultBranch,
  profile: string | null,
): Promise<CandidateFacts['baseline']> {
  const runs = await listBaselineRuns(tx, branch, profile);
  const [first] = runs;
  return first ? { ...present(branch, first), scenarios: await branch.mergeScenarios(runs) } : null;
}

/**
 * The ids of the runs that an agent's baselines are made of, for every profile. Each newest passing
 * run has a baseline of its own, which is included so that its commit can be gated again.
 */
export async function listBaselineSources(tx: Tx, agentId: string): Promise<string[]> {
  const agent = await findAgent(tx, agentId);
  if (!agent) return [];
  const runs = await tx.$queryRaw<Pick<PastRun, 'id' | 'profileId' | 'commit'>[]>`
    SELECT run_id AS id, profile_id AS "profileId", commit
    FROM ${REVISIONS} v WHERE agent_id = ${agentId}::uuid AND is_latest`;
  const branch = await DefaultBranch.open(tx, agent);
  const pinned = await findPinned(tx, agentId);
  const sources = pinned ? [pinned.id] : [];
  for (const profile of new Set(runs.map(({ profileId }) => profileId))) {
    const baseline = await listBaselineRuns(tx, branch, profile);
    sources.push(...(await listUsed(branch, baseline)));

    const newestId = baseline.find(({ pin }) => !pin)?.id;
    const newest = runs.find(({ id }) => id === newestId);
    if (!newest) continue;
    const own =
      newest.commit === null ? [newest] : runs.filter(({ commit }) => commit === newest.commit);
    const before = await DefaultBranch.open(
      tx,
      agent,
      own.map(({ id }) => id),
    );
    sources.push(...(await listUsed(before, await listBaselineRuns(tx, before, profile))));
  }
  return sources;
}

/** The run that names the baseline, those that give a result, and those at which the merge stops. */
async function listUsed(branch: DefaultBranch, runs: readonly BaselineRun[]): Promise<string[]> {
  const giving = new Set((await branch.mergeScenarios(runs)).map(({ run }) => run.run_id));
  return runs
    .filter(({ id, wholeDecisionId }, place) => place === 0 || giving.has(id) || wholeDecisionId)
    .map(({ id }) => id);
}

/** A pin comes first for its own profile. Another profile falls back on it. */
async function listBaselineRuns(
  tx: Tx,
  branch: DefaultBranch,
  profile: Profile,
): Promise<BaselineRun[]> {
  const fits = (run: BaselineRun): boolean => profile === undefined || run.profileId === profile;
  const passing = await branch.listSinceWhole(async (run) => fits(run) && isPassing(tx, run));
  const pinned = await findPinned(tx, branch.agent.id);
  return pinned && (fits(pinned) || passing.length === 0) ? [pinned, ...passing] : passing;
}

export async function findPinned(tx: Tx, agentId: string): Promise<BaselineRun | null> {
  const pin = await tx.pinnedBaseline.findUnique({ where: { agentId } });
  const revision = pin && (await findRevisionWithRun(tx, pin.revisionId));
  if (!pin || !revision) return null;
  return {
    id: revision.runId,
    localId: revision.run.localId,
    revisionId: revision.id,
    revision: revision.number,
    profileId: revision.profileId,
    pin: { pinned_by: Actor.parse(pin.pinnedBy), pinned_at: pin.pinnedAt.toISOString() },
  };
}

/** The gate passed it; or all its scenarios passed and the gate has nothing against it. */
async function isPassing(tx: Tx, past: PastRun): Promise<boolean> {
  if (past.isPassed) return true;
  const isSound = past.completion === 'complete' && past.verification !== 'contradicted';
  if (past.isBlocked || outcomeOfRun(past, isSound) !== 'passed') return false;
  if (!past.hasOtherVersions) return true;

  // Its totals do not show an earlier version that failed.
  const run = await requireRun(tx, past.id);
  const revision = await requireRevision(tx, run, past);
  const others = await listOtherVersions(tx, run, revision);
  const { pending, items } = await loadRewrites(tx, revision, others);
  return pending === 0 && items.length === 0;
}

function present({ agent }: DefaultBranch, { id, localId, revision, pin }: BaselineRun): Baseline {
  return {
    agent: agent.localId,
    source: pin ? 'pinned' : 'latest_passing',
    run_id: id,
    local_id: localId,
    revision,
    ...(pin ?? { pinned_by: null, pinned_at: null }),
  };
}
