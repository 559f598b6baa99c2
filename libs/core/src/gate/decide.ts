import { type Decision, type GatedAgent, sumBy } from '#protocol';
import { countOutcomes, rate, sumCriteria } from '../run/totals.js';
import { type CandidateRuling, decideCandidate } from './decide-candidate.js';
import type { AgentFacts, CommitFacts, ExpectedProfile, LeftOutRun } from './facts.js';
import { type Objection, OBJECTIONS } from './objection.js';
import { checkClaimedCommit } from './origin-rules.js';
import { listRated, ratePassing } from './outcome-rules.js';
import { checkRemoved, listRemoved, type Scope, scopeOf } from './suite-rules.js';
import { pickWorstStatistics } from './present-statistics.js';
import { gravestObjectionFirst, isBlocking, presentReason, weigh, type Weighed } from './weigh.js';

export type GateRuling = Pick<
  Decision,
  | 'decision'
  | 'exit_code'
  | 'partial'
  | 'suite_size'
  | 'reason_codes'
  | 'reasons'
  | 'notes'
  | 'waivers'
  | 'waived'
  | 'agents'
  | 'statistics'
  | 'scenarios'
  | 'totals'
  | 'compromised'
  | 'pass_rate'
  | 'coverage'
>;

interface AgentRuling {
  localId: string | null;
  candidates: CandidateRuling[];
  /** Its own and its candidates'. */
  weighed: Weighed[];
  /** How many of its scenarios the decision does not answer for. */
  unanswered: number;
  lacksProfile: boolean;
}

/** The gate: it passes what no rule objects to. `hostUrl` is where the reasons' links point. */
export function decideGate(facts: CommitFacts, hostUrl: string): GateRuling {
  const agents = facts.agents.map((agent) => decideAgent(facts, agent));
  const candidates = agents.flatMap((agent) => agent.candidates);
  const scenarios = candidates.flatMap((candidate) => candidate.scenarios);
  const unanswered = sumBy(agents, (agent) => agent.unanswered);
  const lacksProfile = agents.some((agent) => agent.lacksProfile);
  const partial =
    unanswered > 0 || lacksProfile || facts.leftOut.some(({ hidesFailure }) => hidesFailure);

  const ofCommit = [
    ...checkClaimedCommit(facts),
    ...checkNamed(facts, candidates),
    ...(partial
      ? [objectToPartial(facts, describePart(scenarios.length, unanswered, lacksProfile))]
      : []),
    ...facts.leftOut.map(noteLeftOut),
  ];
  const weighed = [...agents.flatMap((agent) => agent.weighed), ...weigh(ofCommit)].sort(
    gravestObjectionFirst,
  );
  const blocking = weighed.filter(isBlocking);
  const used = [...new Set(weighed.flatMap(({ waiver }) => waiver ?? []))];
  const style = {
    hostUrl,
    receiptUrl: facts.subject.kind === 'receipt' ? facts.subject.url : undefined,
    namesOwner: agents.length > 1 || candidates.length > 1,
  };
  const criteria = sumCriteria(candidates.map((candidate) => candidate.facts.evidence));
  return {
    decision: blocking.length === 0 ? 'pass' : 'block',
    exit_code: blocking[0] ? OBJECTIONS[blocking[0].code].exit : 0,
    partial,
    suite_size: scenarios.length + unanswered,
    reason_codes: [...new Set(blocking.map(({ code }) => code))],
    reasons: blocking.map((one) => presentReason(one, style)),
    notes: weighed.filter((one) => !isBlocking(one)).map((one) => presentReason(one, style)),
    waivers: used,
    waived: new Set(used.map((waiver) => `${waiver.agent}/${waiver.scenario_id}`)).size,
    agents: agents.flatMap(presentAgent),
    statistics: pickWorstStatistics(candidates.flatMap(({ summary }) => summary.statistics ?? [])),
    scenarios,
    totals: countOutcomes(scenarios),
    compromised: scenarios.filter(({ compromised }) => compromised).length,
    pass_rate: ratePassing(
      candidates.flatMap((one) => listRated(one.facts)),
      facts.settings,
    ),
    coverage: rate(criteria.verified, criteria.total),
  };
}

function decideAgent(facts: CommitFacts, agent: AgentFacts): AgentRuling {
  const { now, settings, checkout } = facts;
  const { localId, suite, waivers } = agent;
  const scope = scopeOf(facts, agent);
  const candidates = agent.candidates.flatMap(
    (candidate) => decideCandidate({ now, settings, checkout }, agent, candidate, scope) ?? [],
  );
  const runs = agent.candidates.flatMap((candidate) => candidate.runs);
  const isPending = runs.some(({ evidence }) => evidence.verification === 'pending');
  // With neither files nor runs of an agent, nothing shows that a scenario is gone.
  const isKnown = suite !== null || runs.length > 0;
  const removed = isKnown && !isPending ? checkRemoved(facts, agent, scope) : [];

  // Imported results do not stand in for the agent's own scenario files.
  const hasTriedFiles = candidates.some((candidate) =>
    candidate.facts.runs.some(({ format }) => format === suite?.format),
  );
  const untried = suite && !hasTriedFiles && !facts.isAboutOneRun ? suite.runnable.length : 0;
  const lacksEvidence = runs.length === 0 || (untried > 0 && scope === null);
  const hasSuite = suite ? suite.runnable.length > 0 : isKnown || listRemoved(agent).length > 0;
  const absent = agent.expectedProfiles.filter(
    ({ profile }) =>
      hasSuite && !agent.candidates.some((candidate) => candidate.profile === profile),
  );
  const own = [
    ...removed,
    ...(lacksEvidence ? [noteNoEvidence(untried)] : []),
    ...absent.map((expected) => objectToAbsent(expected, scope)),
  ];
  return {
    localId,
    candidates,
    weighed: [
      ...weigh(own, waivers, { agent: localId ?? undefined }),
      ...candidates.flatMap((candidate) => candidate.weighed),
    ],
    lacksProfile: absent.length > 0,
    unanswered:
      untried +
      (isKnown ? removed.filter(({ isTolerated }) => isTolerated) : listRemoved(agent)).length +
      (isPending ? 0 : sumBy(candidates, (one) => one.suiteSize - one.scenarios.length)),
  };
}

function noteNoEvidence(untried: number): Objection {
  const what = untried > 0 ? "No run has tried this agent's scenario files" : 'It has no run';
  const message = `${what} here, so the decision does not answer for that.`;
  return { code: 'no_evidence', message, isTolerated: true };
}

/** A job that died must not make the gate easier to pass. */
function objectToAbsent({ profile, isRequired }: ExpectedProfile, scope: Scope): Objection {
  const how = profile === null ? '' : ` with the profile ${profile}`;
  const message = `The default branch is gated on this agent${how}, and this commit has no such run. Check that its job has finished, or name what to gate with --entity or --profile.`;
  return { code: 'no_evidence', message, isTolerated: !isRequired || scope !== null };
}

/** A misspelt id must not leave nothing to object to. */
function checkNamed({ only }: CommitFacts, candidates: readonly CandidateRuling[]): Objection[] {
  const known = new Set(
    candidates
      .flatMap(({ scenarios }) => scenarios)
      .flatMap(({ agent, scenario_id: id }) => [id, `${agent}/${id}`]),
  );
  return (only ?? [])
    .filter((id) => !known.has(id))
    .map((id) => ({
      code: 'scenario_missing',
      message: `${id} was asked for, and no run here has it. Check the id, or run it.`,
    }));
}

function describePart(asked: number, unanswered: number, lacksProfile: boolean): string {
  if (unanswered > 0) return `This decision is on ${asked} of ${asked + unanswered} scenarios.`;
  return lacksProfile
    ? 'This decision lacks a profile that the default branch is gated on.'
    : 'This decision leaves out a run of the same commit that failed.';
}

function objectToPartial({ settings }: CommitFacts, what: string): Objection {
  const message = `${what} \`rookery gate\`, once all have run, decides on the whole commit.`;
  return { code: 'partial', message, isTolerated: !settings.require_whole_suite };
}

function noteLeftOut({ agent, localId, why }: LeftOutRun): Objection {
  const message = `The run ${localId} of ${agent} is left out, because ${why}.`;
  return { code: 'run_left_out', message, isTolerated: true };
}

function presentAgent({ localId, candidates, weighed }: AgentRuling): GatedAgent[] {
  const isBlocked = weighed.some(isBlocking);
  if (localId === null || (candidates.length === 0 && !isBlocked)) return [];
  const summaries = candidates.map(({ summary }) => summary);
  return [{ local_id: localId, decision: isBlocked ? 'block' : 'pass', candidates: summaries }];
}
