// All that the gate decides on. The server gathers it; the rules read nothing else.
import type {
  Actor,
  Baseline,
  Completion,
  Finding,
  GateCheckout,
  GatedScenario,
  GateSettings,
  GateStatistics,
  GateSubject,
  GateSuite,
  Result,
  Rewrites,
  TestedCode,
  TrialTotals,
  Verification,
  WaiverTerms,
} from '#protocol';
import type { CriteriaCounts } from '../run/trial.js';
import type { Period } from '../statistics/choose-history.js';

export interface SettledTrial extends Pick<Result, 'trial' | 'outcome' | 'definition_digest'> {
  /** Copied from the run that this one resumes. */
  carried: boolean;
}

/** A scenario of a run, by its worst trial. */
export interface SettledScenario extends Pick<
  Result,
  'scenario_id' | 'title' | 'outcome' | 'definition_digest' | 'latency_ms'
> {
  compromised: boolean;
  source: GatedScenario['source'];
  detail: string | null;
  /** For some trial, the uploaded verdict and the hosted judge differ with no review. */
  isDisputed: boolean;
  /** The hosted judge or a review has passed or failed every trial. */
  isJudgedHosted: boolean;
  /** The digest of what the hosted judge judged, if it did. */
  judgedEvidence: string | null;
  criteria: CriteriaCounts;
  trials: readonly SettledTrial[];
}

/** A run's revision or a receipt, with hosted judgements and reviews applied. */
export interface SettledEvidence {
  completion: Completion;
  verification: Verification;
  findings: readonly Finding[];
  scenarios: readonly SettledScenario[];
}

/** What the gate knows of one run, or of a receipt. */
export interface RunFacts {
  subject: GateSubject;
  evidence: SettledEvidence;
  /** Null when nothing says which code it ran against. */
  tested: TestedCode | null;
  /** Its own files name that commit, so no clock is needed to tell. */
  namesCommit: boolean;
  /** The caller asked about this very run, so it is never set aside. */
  isNamed: boolean;
  format: string;
  profile: string | null;
  agentVersion: string | null;
  shard: string | null;
  /** Runnable scenarios that it says it was not asked to try. */
  unselected: readonly string[];
  testMode: boolean;
  /** Some revision has scenarios and is not in test mode, whatever a later one says. */
  wasReal: boolean;
  /** A judge job of the run is running, or about to start. */
  isBeingJudged: boolean;
  /** Null when the evidence does not say. */
  startedAt: Date | null;
  /** The commit of each upload of this evidence, up to this one. */
  uploadCommits: readonly (string | null)[];
  rewrites: Rewrites;
  /** Some version under its local id was deleted, or has a purged file. */
  erased: 'deleted' | 'purged' | null;
}

/** The terms of one decision. */
export interface GateTerms {
  now: Date;
  settings: GateSettings;
  checkout: GateCheckout;
}

export type RunRuleFacts = RunFacts & GateTerms;

/** A scenario's last known result on the default branch, and the run that had it. */
export interface PastScenario extends Pick<
  Result,
  'scenario_id' | 'outcome' | 'compromised' | 'definition_digest'
> {
  run: Pick<Baseline, 'run_id' | 'local_id' | 'revision'>;
}

/** The runs of one agent, profile and agent version, on one state of the code. */
export interface Candidate {
  profile: string | null;
  agentVersion: string | null;
  /** In the order of their first upload. */
  runs: readonly RunFacts[];
}

/** Each scenario's decided trials on the default branch, and which stretch of it they are from. */
export interface BranchHistory {
  period: GateStatistics['history'];
  scenarios: Period;
}

export interface CandidateFacts extends Candidate {
  /** Absent where no rule needs it. */
  history?: BranchHistory;
  baseline: (Baseline & { scenarios: readonly PastScenario[] }) | null;
}

export interface ExpectedProfile {
  profile: string | null;
  /** The default branch passed with it and another agent or profile in one decision. */
  isRequired: boolean;
}

export interface AgentFacts {
  /** Null for a receipt. */
  localId: string | null;
  /** None when it has no evidence. */
  candidates: readonly CandidateFacts[];
  /** Null when the caller has no scenario files of this agent. */
  suite: Pick<GateSuite, 'format' | 'runnable' | 'inherited'> | null;
  onDefaultBranch: readonly PastScenario[];
  /** Those that the default branch is gated on. None when the question is not about all of them. */
  expectedProfiles: readonly ExpectedProfile[];
  retired: ReadonlySet<string>;
  /** Those in force. */
  waivers: readonly WaiverTerms[];
}

/** A run of the same code that the decision does not rest on. */
export interface LeftOutRun {
  agent: string;
  localId: string;
  /** Ends the sentence "It is left out because …". */
  why: string;
  /** It is as good evidence as the others, and holds a failure. */
  hidesFailure: boolean;
}

export interface CommitFacts extends GateTerms {
  caller: Actor;
  /** The run that was named, else the latest. */
  subject: GateSubject;
  agents: readonly AgentFacts[];
  leftOut: readonly LeftOutRun[];
  /** Scenarios that the caller named, as `ID` or `AGENT/ID`. */
  only: readonly string[] | null;
  /** The question is about the subject's own scenarios, and not about the whole suite. */
  isAboutOneRun: boolean;
}

/** A scenario of a candidate, by the worst trial that no later one replaced. */
export interface PooledScenario extends Omit<SettledScenario, 'trials'> {
  /** The run of that trial. */
  run: { id: string; revision: number };
  /** Every attempt, oldest first, replaced ones too. */
  trials: readonly (SettledTrial & { runId: string })[];
  counts: TrialTotals;
}

/** What the rules on outcomes read: one candidate, with its runs pooled. */
export interface GateFacts extends GateTerms, CandidateFacts {
  /** Its latest run. */
  subject: GateSubject;
  evidence: { scenarios: readonly PooledScenario[]; criteria: CriteriaCounts };
  waivers: readonly WaiverTerms[];
}
