import { z } from 'zod';
import {
  Actor,
  Commit,
  Count,
  GitRef,
  Id,
  Name,
  namedObject,
  PageQuery,
  Rate,
  Text,
  Timestamp,
} from '../common.js';
import { Outcome, Totals, TrialTotals } from '../runs.js';
import { ResultChanges } from '../trends/compare.js';
import { Baseline } from './baseline.js';
import { GateSettingChanges, GateSettings } from './policy.js';
import { GateStatistics } from './statistics.js';
import { WaiverTerms } from './waiver.js';

export const GateVerdict = z.enum(['pass', 'block']);
export type GateVerdict = z.infer<typeof GateVerdict>;

export const GateCheckout = z
  .object({
    ci: z.boolean(),
    commit: GitRef.shape.commit,
    changes: GitRef.shape.changes,
    committed_at: Timestamp.nullable(),
    tracked: z.boolean().describe('Git tracks a file of the evidence'),
  })
  .describe("Where the gate was asked for. It is compared with a CI identity's own claims");
export type GateCheckout = z.infer<typeof GateCheckout>;

export const MAX_ANCESTORS = 1000;
const MAX_NAMED = 1000;

/** An agent's scenario files, as the checkout has them. */
export const GateSuite = z.object({
  agent: Name,
  format: Name.describe('Of the runs that try these scenarios'),
  runnable: z.array(Name),
  inherited: z
    .array(Name)
    .default([])
    .describe('Runnable where this commit left the default branch, and no longer'),
});
export type GateSuite = z.infer<typeof GateSuite>;

export const ReceiptGateRequest = z.strictObject({
  tighten: GateSettingChanges.default({}).describe('A value looser than the policy is ignored'),
  checkout: GateCheckout.default({ ci: false, commit: null, committed_at: null, tracked: false }),
});
export type ReceiptGateRequest = z.infer<typeof ReceiptGateRequest>;

const SuiteRequest = ReceiptGateRequest.extend({
  only: z.array(Text).min(1).optional().describe('Decide on these scenarios, as ID or AGENT/ID'),
  suites: z.array(GateSuite).max(MAX_NAMED).default([]),
  ancestors: z
    .array(Commit)
    .max(MAX_ANCESTORS)
    .default([])
    .describe('Of the commit, so that it is not blamed for what the default branch added later'),
});
export type SuiteRequest = z.infer<typeof SuiteRequest>;

export const GateRequest = SuiteRequest.extend({
  revision: z.int32().min(1).optional().describe('Default: the latest'),
});
export type GateRequest = z.infer<typeof GateRequest>;

export const CommitGateRequest = SuiteRequest.extend({
  agents: z.array(Name).min(1).max(MAX_NAMED).optional().describe('Default: all of them'),
  profile: Name.optional().describe('Default: all of them'),
  runs: z
    .array(z.object({ id: Id, revision: z.int32().min(1) }))
    .max(MAX_NAMED)
    .default([])
    .describe("The caller's own copies, oldest first. Each is gated at that revision"),
});
export type CommitGateRequest = z.infer<typeof CommitGateRequest>;

export const GateSubject = z.object({
  kind: z.enum(['run', 'receipt']),
  id: Id,
  local_id: z.string(),
  agent: z.string().nullable().describe('Null for a receipt'),
  revision: Count,
  tree: z.string().describe("The SHA-256 of the evidence's manifest"),
  redacted: z.boolean(),
  locked_spec: z
    .object({ name: z.string(), spec_digest: z.string() })
    .nullable()
    .describe("The project's lock that a receipt was also graded by"),
  git: GitRef.nullable(),
  uploaded_by: Actor,
  uploaded_at: Timestamp,
  url: z.string(),
});
export type GateSubject = z.infer<typeof GateSubject>;

export const GateReason = namedObject('GateReason', {
  code: z.string().describe('Stable; docs/using/ci-gate.md lists them'),
  message: z.string(),
  scenario_id: z.string().nullable(),
  agent: z.string().optional(),
  profile: z.string().optional(),
  remedy: z.string().optional().describe('What to do, where the message does not say'),
  url: z.string().nullable(),
});
export type GateReason = z.infer<typeof GateReason>;

export const GatedScenario = z.object({
  scenario_id: z.string(),
  title: z.string().nullable(),
  outcome: Outcome,
  compromised: z.boolean(),
  source: z.enum(['uploaded', 'hosted', 'review']).describe('Whose outcome counted'),
  standing: z.enum(['passed', 'blocked', 'waived', 'tolerated']),
  detail: z.string().nullable().describe('What the verdict says, when it is not a pass'),
  latency_ms: z.number().nullable(),
  agent: z.string().optional(),
  profile: z.string().optional(),
  run: z.object({ id: Id, revision: Count }).optional().describe('Whose trial counted'),
  trials: TrialTotals.optional().describe('In all the runs that were pooled'),
});
export type GatedScenario = z.infer<typeof GatedScenario>;

export const GatedRun = GateSubject.extend({
  shard: z.string().nullable().describe('As `2/3`'),
  is_rerun: z.boolean().describe('An earlier run tried one of its scenarios'),
  is_covered: z.boolean().describe("All its scenarios are within the decision's scope"),
  totals: Totals,
});
export type GatedRun = z.infer<typeof GatedRun>;

export const GatedCandidate = z.object({
  profile: z.string().nullable(),
  agent_version: z.string().nullable(),
  decision: GateVerdict,
  baseline: Baseline.nullable(),
  statistics: GateStatistics.nullable().default(null),
  runs: z.array(GatedRun).describe('In the order of their upload'),
});
export type GatedCandidate = z.infer<typeof GatedCandidate>;

export const GatedAgent = z.object({
  local_id: z.string(),
  decision: GateVerdict,
  candidates: z.array(GatedCandidate),
});
export type GatedAgent = z.infer<typeof GatedAgent>;

export const DecisionSummary = namedObject('DecisionSummary', {
  id: Id,
  project_id: Id,
  decision: GateVerdict,
  exit_code: z.union([z.literal(0), z.literal(1), z.literal(2)]),
  subject: GateSubject.describe('The run that was named, else the latest of those in `agents`'),
  partial: z.boolean().default(false).describe('It does not answer for the whole commit'),
  suite_size: Count.nullable().default(null).describe('Scenarios, those left out included'),
  policy_version: Count,
  reason_codes: z.array(z.string()),
  totals: Totals.describe('With hosted judgements and reviews applied'),
  compromised: Count,
  pass_rate: Rate.describe('Without waived scenarios'),
  coverage: Rate,
  waived: Count,
  requested_by: Actor,
  decided_at: Timestamp,
  url: z.string(),
});
export type DecisionSummary = z.infer<typeof DecisionSummary>;

export const DecisionDetails = z.object({
  reasons: z.array(GateReason).describe('Why it is blocked'),
  notes: z.array(GateReason).describe('What did not block: gaps, and what was waived or tolerated'),
  waivers: z.array(WaiverTerms).describe('Those that were used'),
  agents: z.array(GatedAgent).default([]),
  scenarios: z.array(GatedScenario),
  settings: GateSettings.describe('The policy, as the request tightened it'),
  baseline: Baseline.nullable().describe('Null too when no rule needed one'),
  statistics: GateStatistics.nullable()
    .default(null)
    .describe('Under `max_regression`. Of several candidates, the one that did worst'),
  checkout: GateCheckout,
});

export const Decision = DecisionSummary.extend(DecisionDetails.shape).meta({ id: 'Decision' });
export type Decision = z.infer<typeof Decision>;

export const CandidateChanges = ResultChanges.pick({
  regressed: true,
  newly_failing: true,
  lost_coverage: true,
  still_failing: true,
  fixed: true,
  gained_coverage: true,
  added: true,
}).extend({ agent: z.string(), profile: z.string().nullable(), baseline: Baseline.nullable() });
export type CandidateChanges = z.infer<typeof CandidateChanges>;

export const DecisionChanges = z.object({ candidates: z.array(CandidateChanges) });
export type DecisionChanges = z.infer<typeof DecisionChanges>;

export const DecisionQuery = PageQuery.extend({
  decision: GateVerdict.optional(),
  subject: Id.optional().describe('The hosted id of a run or a receipt'),
  agent: Name.optional(),
  commit: Name.optional(),
});
export type DecisionQuery = z.infer<typeof DecisionQuery>;

export const Rewrite = z.object({
  change: z.enum([
    'failure_cleared',
    'compromise_cleared',
    'scenario_dropped',
    'doubt_cleared',
    'verdict_removed',
    'report_removed',
    'gap_hidden',
  ]),
  scenario_id: z.string().nullable(),
  run_id: Id.describe('With `revision`, the version that was worse'),
  revision: Count,
});
export type Rewrite = z.infer<typeof Rewrite>;

export const Rewrites = z.object({
  pending: Count.describe('Versions, this one included, that are not verified yet'),
  items: z.array(Rewrite),
});
export type Rewrites = z.infer<typeof Rewrites>;

export const GateReadiness = z.object({
  runs: Count.describe('How many the gate would decide on'),
  verifying: z.boolean().describe('A version of one of them is not verified yet'),
  judging: z.boolean().describe('A judge job of one of them is running, or about to start'),
});
export type GateReadiness = z.infer<typeof GateReadiness>;
