import { OBJECTIONS } from '#core';
import type { Tx } from '#platform';
import type { Decision, GatedCandidate } from '#protocol';
import { listProjectAgents } from '#sync';
import { DefaultBranch } from '../baseline/default-branch.js';
import { loadBaseline } from '../baseline/find-baseline.js';

export interface Regression {
  agent: string;
  profile: string | null;
  /** Null when the pass rate as a whole fell. */
  scenario_id: string | null;
  /** The run in which it was last well. */
  baseline_run_id: string;
}

/**
 * What blocks a commit of the default branch, and did not fail in its baseline. Going by the
 * decision leaves out what is waived, and what the policy takes for noise.
 */
export async function findRegressions(tx: Tx, decision: Decision): Promise<Regression[]> {
  if (decision.exit_code !== 2) return [];
  const found: Regression[] = [];
  for (const agent of await listProjectAgents(tx, decision.project_id)) {
    const candidates = decision.agents.find((one) => one.local_id === agent.localId)?.candidates;
    for (const candidate of candidates ?? []) {
      const { profile, runs } = candidate;
      const blamed = listBlamed(decision, agent.localId, candidate);
      if (blamed.length === 0) continue;
      if (!(await (await DefaultBranch.open(tx, agent)).has(runs))) continue;

      const ids = runs.map(({ id }) => id);
      const baseline = await loadBaseline(tx, await DefaultBranch.open(tx, agent, ids), profile);
      // Ids grow with time. An old commit that is gated again was mended long ago.
      if (!baseline || ids.every((id) => id < baseline.run_id)) continue;
      const before = new Map(baseline.scenarios.map((one) => [one.scenario_id, one]));
      for (const id of blamed) {
        const past = id === null ? undefined : before.get(id);
        if (id !== null && (!past || past.outcome === 'failed')) continue;
        const baselineId = past?.run.run_id ?? baseline.run_id;
        found.push({ agent: agent.localId, profile, scenario_id: id, baseline_run_id: baselineId });
      }
    }
  }
  return found;
}

/** The scenarios whose failure blocks. Null stands for a pass rate that the gate blames as a whole. */
function listBlamed(
  { reasons }: Decision,
  agent: string,
  { profile }: GatedCandidate,
): (string | null)[] {
  const own = reasons.filter(
    (reason) =>
      blamesAgent(reason.code) && reason.agent === agent && (reason.profile ?? null) === profile,
  );
  const ids = [...new Set(own.map((reason) => reason.scenario_id))];
  return ids.length > 1 ? ids.filter((id) => id !== null) : ids;
}

function blamesAgent(code: string): boolean {
  return Object.entries(OBJECTIONS).some(([name, { exit }]) => name === code && exit === 2);
}
