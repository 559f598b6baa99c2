import type { Tx } from '#platform';
import { DecisionSummary, groupBy } from '#protocol';
import type { RecentRun } from '#runs';

/**
 * Of one agent's runs, the ids of those that passed in one decision with another agent or profile.
 * The pipeline tests those together. A nightly job, or someone's own try, is gated alone or starts
 * when its commit has already passed. A bare gate then takes in the pipeline's runs as well.
 */
export async function listJointlyGated(tx: Tx, runs: readonly RecentRun[]): Promise<Set<string>> {
  const profiles = new Map(runs.map(({ id, profileId }) => [id, profileId]));
  const subjects = await tx.decisionSubject.findMany({
    where: {
      decision: { subjects: { some: { subjectId: { in: [...profiles.keys()] }, isWhole: true } } },
    },
  });
  const joint = [...groupBy(subjects, ({ decisionId }) => decisionId).values()].filter((all) => {
    const own = all.filter(({ subjectId }) => profiles.has(subjectId));
    const agents = new Set(all.map(({ agent }) => agent));
    return agents.size > 1 || new Set(own.map(({ subjectId }) => profiles.get(subjectId))).size > 1;
  });
  const ids = new Set(joint.flat().map(({ subjectId }) => subjectId));
  if (ids.size === 0) return ids;
  const passes = await listPasses(tx, [...new Set([...ids, ...profiles.keys()])]);
  const isLate = ({ commit, startedAt }: RecentRun): boolean =>
    passes.some((pass) => pass.commit === commit && pass.at < startedAt);
  return new Set(runs.filter((run) => ids.has(run.id) && !isLate(run)).map(({ id }) => id));
}

async function listPasses(
  tx: Tx,
  runIds: string[],
): Promise<{ commit: string | null; at: Date }[]> {
  const decisions = await tx.gateDecision.findMany({
    where: { passed: true, subjects: { some: { subjectId: { in: runIds } } } },
    select: { commit: true, summary: true },
  });
  return decisions.map(({ commit, summary }) => ({
    commit,
    at: new Date(DecisionSummary.parse(summary).decided_at),
  }));
}
