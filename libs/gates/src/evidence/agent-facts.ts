import {
  type AgentFacts,
  type CandidateFacts,
  formCandidates,
  type GateTerms,
  type LeftOutRun,
  needsBaseline,
  poolScenarios,
  type RunFacts,
} from '#core';
import type { Rows, Tx } from '#platform';
import type { CommitGateRequest, SuiteRequest } from '#protocol';
import { DefaultBranch } from '../baseline/default-branch.js';
import { loadBaseline } from '../baseline/find-baseline.js';
import { loadHistory } from '../baseline/load-history.js';
import { listRetired } from '../retirements/retirement-rows.js';
import { listWaiversInForce } from '../waivers/waiver-rows.js';
import type { ChosenRun } from './choose-runs.js';
import { gatherRunFacts } from './run-facts.js';

/** This one and the two before it, which for a merge are its parents. */
const NEAREST_COMMITS = 3;

export interface AgentQuestion {
  projectId: string;
  localId: string;
  /** Null for an agent that only the caller's files know. */
  agent: Rows.Agent | null;
  runs: readonly ChosenRun[];
  request: SuiteRequest & Pick<CommitGateRequest, 'profile'>;
}

export async function gatherAgentFacts(
  tx: Tx,
  { projectId, localId, agent, runs, request }: AgentQuestion,
  terms: GateTerms,
  hostUrl: string,
): Promise<{ facts: AgentFacts; leftOut: LeftOutRun[] }> {
  const gathered: RunFacts[] = [];
  for (const run of runs) gathered.push(await gatherRunFacts(tx, run, hostUrl));
  const formed = formCandidates(gathered, terms);

  const own = runs.map(({ run }) => run.id);
  const branch = agent && (await DefaultBranch.open(tx, agent, own));
  const onDefaultBranch = (await branch?.listScenarios(request.ancestors)) ?? [];
  const candidates: CandidateFacts[] = [];
  for (const candidate of formed.candidates) {
    const isNeeded = branch !== null && needsBaseline(terms.settings);
    const baseline = isNeeded ? await loadBaseline(tx, branch, candidate.profile) : null;
    const scenarios = poolScenarios(candidate.runs);
    const isWeighed = terms.settings.max_regression !== null;
    // After a failure, history also tells whether to point to the statistical rule.
    const needsHistory = isWeighed || scenarios.some(({ outcome }) => outcome === 'failed');
    const { profile } = candidate;
    const question = { profile, scenarios, suiteSize: onDefaultBranch.length, isWeighed };
    const history = branch && needsHistory ? await loadHistory(tx, branch, question) : undefined;
    candidates.push({ ...candidate, baseline, history });
  }
  const scope = { projectId, agent: localId };
  const suite = request.suites.find((one) => one.agent === localId) ?? null;
  const isAboutAllProfiles = request.profile === undefined && !runs.some(({ isNamed }) => isNamed);
  // An agent with neither files nor runs here may be long gone, or newer than this branch.
  const isUnseen = suite === null && runs.length === 0;
  const ancestors = isUnseen ? request.ancestors.slice(0, NEAREST_COMMITS) : request.ancestors;
  const facts = {
    localId,
    candidates,
    suite,
    onDefaultBranch,
    expectedProfiles:
      branch && isAboutAllProfiles ? await branch.listProfiles(ancestors, isUnseen) : [],
    retired: await listRetired(tx, scope, branch),
    waivers: await listWaiversInForce(tx, scope, terms.now),
  };
  return { facts, leftOut: formed.leftOut };
}
