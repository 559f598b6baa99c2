import { OBJECTIONS } from '#core';
import type { Tx } from '#platform';
import type { Decision } from '#protocol';
import { DefaultBranch } from '../baseline/default-branch.js';
import {
  type HostedCandidate,
  listCandidates,
  loadBaselineOf,
} from '../decisions/decision-changes.js';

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
  for (const candidate of await listCandidates(tx, decision)) {
    const { agent, profile, runs } = candidate;
    const blamed = listBlamed(decision, candidate);
    if (blamed.length === 0) continue;
    const branch = await DefaultBranch.open(tx, agent);
    const baseline = (await branch.has(runs)) ? await loadBaselineOf(tx, candidate) : null;
    // Ids grow with time. An old commit that is gated again was mended long ago.
    if (!baseline || runs.every(({ id }) => id < baseline.run_id)) continue;

    const before = new Map(baseline.scenarios.map((one) => [one.scenario_id, one]));
    for (const id of blamed) {
      const past = id === null ? undefined : before.get(id);
      if (id !== null && (!past || past.outcome === 'failed')) continue;
      const baselineId = past?.run.run_id ?? baseline.run_id;
      found.push({ agent: agent.localId, profile, scenario_id: id, baseline_run_id: baselineId });
    }
  }
  return found;
}

/** The scenarios whose failure blocks. Null stands for a pass rate that the gate blames as a whole. */
function listBlamed({ reasons }: Decision, candidate: HostedCandidate): (string | null)[] {
  const own = reasons.filter(
    ({ code, agent, profile = null }) =>
      blamesAgent(code) && agent === candidate.agent.localId && profile === candidate.profile,
  );
  const ids = [...new Set(own.map((reason) => reason.scenario_id))];
  return ids.length > 1 ? ids.filter((id) => id !== null) : ids;
}

function blamesAgent(code: string): boolean {
  return Object.entries(OBJECTIONS).some(([name, { exit }]) => name === code && exit === 2);
}
