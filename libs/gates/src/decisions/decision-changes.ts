import { type CandidateFacts, compareResults } from '#core';
import type { Rows, Tx } from '#platform';
import {
  CandidateChanges,
  type Decision,
  type DecisionChanges,
  type GatedCandidate,
} from '#protocol';
import { listProjectAgents } from '#sync';
import { DefaultBranch } from '../baseline/default-branch.js';
import { loadBaseline } from '../baseline/find-baseline.js';

export type HostedCandidate = GatedCandidate & { agent: Rows.Agent };

export async function listCandidates(tx: Tx, decision: Decision): Promise<HostedCandidate[]> {
  const hosted = await listProjectAgents(tx, decision.project_id);
  return decision.agents.flatMap(({ local_id: name, candidates }) => {
    const agent = hosted.find(({ localId }) => localId === name);
    return agent ? candidates.map((candidate) => ({ ...candidate, agent })) : [];
  });
}

/** As of now. A decision holds its baseline only where the policy needed one. */
export async function loadBaselineOf(
  tx: Tx,
  { agent, profile, runs }: HostedCandidate,
): Promise<CandidateFacts['baseline']> {
  const own = runs.map(({ id }) => id);
  return loadBaseline(tx, await DefaultBranch.open(tx, agent, own), profile);
}

/** By outcome alone, since the decision's notes list the changed definitions. */
export async function compareWithBaselines(tx: Tx, decision: Decision): Promise<DecisionChanges> {
  const candidates: CandidateChanges[] = [];
  for (const candidate of await listCandidates(tx, decision)) {
    const owner = { agent: candidate.agent.localId, profile: candidate.profile };
    const baseline = await loadBaselineOf(tx, candidate);
    const results = decision.scenarios
      .filter(({ agent, profile = null }) => agent === owner.agent && profile === owner.profile)
      .map((scenario) => ({ ...scenario, definition_digest: null }));
    const changes = compareResults(baseline?.scenarios ?? [], results);
    candidates.push(CandidateChanges.parse({ ...owner, baseline, ...changes }));
  }
  return { candidates };
}
