import type { Tx } from '#platform';
import { groupBy } from '#protocol';
import type { RecentRun } from '#runs';

/**
 * Of one agent's runs, the ids of those that passed in one decision with another agent or profile.
 * The pipeline tests those together. A nightly job, or someone's own try, is gated alone.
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
  return new Set(joint.flat().map(({ subjectId }) => subjectId));
}
