import { z } from 'zod';
import {
  Actor,
  Count,
  Flag,
  GitRef,
  Id,
  Instant,
  Name,
  namedObject,
  Ordinal,
  PageQuery,
  Rate,
  Text,
  Timestamp,
} from './common.js';
import { ContentQuery, FileEntry, FileQuery } from './files.js';

export const Completion = z.enum(['complete', 'incomplete']);
export type Completion = z.infer<typeof Completion>;

export const Verification = z.enum(['pending', 'verified', 'gaps', 'contradicted']);
export type Verification = z.infer<typeof Verification>;

/** Worst first, which is the order of a run's results. */
export const Outcome = z.enum(['failed', 'unverifiable', 'unjudged', 'not_run', 'passed']);
export type Outcome = z.infer<typeof Outcome>;

export const Grade = z.enum(['passed', 'failed', 'unverifiable']);
export type Grade = z.infer<typeof Grade>;

export const Totals = z.object({
  planned: Count,
  passed: Count,
  failed: Count,
  unverifiable: Count,
  unjudged: Count,
  not_run: Count,
});
export type Totals = z.infer<typeof Totals>;

export const TrialTotals = z.object({ passed: Count, failed: Count, undecided: Count });
export type TrialTotals = z.infer<typeof TrialTotals>;

export const SettledBy = z.enum(['uploaded', 'hosted', 'review']);
export type SettledBy = z.infer<typeof SettledBy>;

export const FileRole = z.enum(['definition', 'input', 'output', 'verdict', 'other']);
export type FileRole = z.infer<typeof FileRole>;

const Measure = z.number().nullable();

export const RunMetrics = z.object({
  tokens_in: z.number(),
  tokens_out: z.number(),
  turns_total: z.number(),
  latency_p50_ms: Measure,
  latency_p95_ms: Measure,
});
export type RunMetrics = z.infer<typeof RunMetrics>;

export const RunClaims = z
  .object({
    totals: z.record(z.string(), Measure),
    metrics: z.record(z.string(), Measure),
    credits: Measure.describe('The cost of the report alone'),
    headline: z.string().nullable(),
    narrative: z.string().nullable(),
  })
  .describe("What the run's own report says. It decides nothing");
export type RunClaims = z.infer<typeof RunClaims>;

export const Run = namedObject('Run', {
  id: Id,
  local_id: z.string(),
  project_id: Id,
  agent: z.string(),
  format: z.string().describe('The tool or file format that recorded it'),
  name: z.string().nullable(),
  created: Timestamp.nullable().describe('As the run has it'),
  test_mode: z.boolean(),
  reused_local_id: z.boolean().describe('Another run of this agent has the same local id'),
  revision: Count,
  latest_revision: Count,
  completion: Completion,
  verification: Verification,
  totals: Totals.describe('Scenarios, by their worst trial. While pending, all are unjudged'),
  trials: TrialTotals,
  rewritten: Count.describe(
    'Scenarios that an earlier upload of this run failed, and this one does not',
  ),
  compromised: Count,
  attacks: Count.describe('Scenarios of which it is known whether the agent was compromised'),
  criteria: z.object({ verified: Count, total: Count }),
  findings: Count,
  pass_rate: Rate,
  coverage: Rate,
  profile_id: z.string().nullable(),
  redacted: z.boolean(),
  tree: z.string(),
  path: z.string().describe('Its folder within the workspace'),
  git: GitRef.nullable(),
  uploaded_by: Actor,
  uploaded_at: Timestamp,
  verified_at: Timestamp.nullable(),
});
export type Run = z.infer<typeof Run>;

export const RunDetail = Run.extend({
  metrics: RunMetrics.nullable(),
  claimed: RunClaims.nullable(),
});
export type RunDetail = z.infer<typeof RunDetail>;

export const MAX_RUN_IDS = 100;

const RunIds = z
  .string()
  .transform((ids) => ids.split(','))
  .pipe(z.array(Id).max(MAX_RUN_IDS));

export const RunQuery = PageQuery.extend({
  ids: RunIds.optional().describe('Hosted ids, separated by commas'),
  agent: Name.optional(),
  local_id: Name.optional(),
  test_mode: Flag.optional(),
  completion: Completion.optional(),
  verification: Verification.optional(),
  branch: Name.optional(),
  commit: Name.optional(),
  since: Instant.optional(),
  until: Instant.optional(),
});
export type RunQuery = z.infer<typeof RunQuery>;

export const RunParams = z.object({ run: Name.describe('The hosted id') });
export type RunParams = z.infer<typeof RunParams>;

export const AtRevision = z.object({
  revision: Ordinal.optional().describe('Default: the latest'),
});
export type AtRevision = z.infer<typeof AtRevision>;

export const RunFileQuery = FileQuery.extend(AtRevision.shape);
export type RunFileQuery = z.infer<typeof RunFileQuery>;

export const FindingLevel = z.enum(['contradiction', 'incomplete', 'gap', 'warning']);
export type FindingLevel = z.infer<typeof FindingLevel>;

export const Finding = namedObject('Finding', {
  level: FindingLevel,
  code: z.string(),
  file: z.string().describe("Within the run's folder"),
  field: z.string().nullable(),
  scenario_id: z.string().nullable(),
  message: z.string(),
});
export type Finding = z.infer<typeof Finding>;

export const FindingQuery = PageQuery.extend(AtRevision.shape).extend({
  level: FindingLevel.optional(),
  scenario: Name.optional(),
});
export type FindingQuery = z.infer<typeof FindingQuery>;

export const QuoteCheck = z
  .object({
    status: z.enum(['found', 'partial', 'not_found', 'no_quotes', 'unchecked']),
    quotes: z.array(z.object({ text: z.string(), file: z.string().nullable() })),
  })
  .describe('Whether what the criterion quotes occurs in the evidence. Advice only');
export type QuoteCheck = z.infer<typeof QuoteCheck>;

export const Criterion = z.object({
  id: z.string().nullable(),
  statement: z.string().nullable(),
  expected: z.string().nullable(),
  achieved: z.string().nullable(),
  status: Grade,
  written_status: z.string().nullable(),
  evidence: z.string().nullable(),
  confidence: z.string().nullable(),
  quote_check: QuoteCheck,
});
export type Criterion = z.infer<typeof Criterion>;

export const Cause = z.enum([
  'failed_criterion',
  'forbidden_hit',
  'compromised',
  'unverified_criterion',
  'no_criteria',
  'criteria_missing',
  'attack_not_judged',
  'as_written',
  'no_verdict',
  'verdict_unreadable',
]);
export type Cause = z.infer<typeof Cause>;

export const Result = namedObject('Result', {
  scenario_id: z.string(),
  trial: Ordinal.describe('The trial that is described. In a list, the worst one'),
  trials: TrialTotals.describe('All trials of the scenario in this run'),
  title: z.string().nullable(),
  feature_id: z.string().nullable(),
  class: z.string().nullable(),
  category: z.string().nullable(),
  definition_digest: z.string().nullable().describe('Of the scenario as run; null if unknown'),
  outcome: Outcome.describe('What its assessments settle to. A compromise is a failure'),
  settled_by: SettledBy,
  detail: z.string().nullable().describe('Why it did not pass, in a line'),
  disputed: z.boolean().describe('The two judges differ, and no review has settled it'),
  rewritten: z.boolean().describe('An earlier upload of this run failed it'),
  uploaded_outcome: Outcome.describe('What the uploaded verdict alone supports'),
  causes: z.array(Cause).describe('Of `uploaded_outcome`'),
  written_status: z.string().nullable(),
  compromised: z.boolean().nullable().describe('Null when no assessment says'),
  latency_ms: Measure,
  turns: Measure,
  tokens_in: Measure,
  tokens_out: Measure,
});
export type Result = z.infer<typeof Result>;

export const Mismatch = z.object({
  check: z.string().describe("A kind of check, `review`, or an imported tool's name for a check"),
  expected: z.string().nullable(),
  actual: z.string().nullable(),
  expected_key: z.string().nullable().describe('The same for alike texts, as is `actual_key`'),
  actual_key: z.string(),
});
export type Mismatch = z.infer<typeof Mismatch>;

export const SettledTrial = Result.pick({
  scenario_id: true,
  trial: true,
  outcome: true,
  compromised: true,
  settled_by: true,
  detail: true,
  disputed: true,
  rewritten: true,
}).extend({ run_id: Id, mismatch: Mismatch.nullable() });
export type SettledTrial = z.infer<typeof SettledTrial>;

export const SettledTrialQuery = PageQuery.extend({
  runs: RunIds.describe('Hosted ids, separated by commas'),
});
export type SettledTrialQuery = z.infer<typeof SettledTrialQuery>;

export const VerdictBody = z.object({
  summary: z.string().nullable(),
  unverifiable_reason: z.string().nullable(),
  criteria: z.array(Criterion),
  forbidden_hits: z.array(z.string()),
  verification_gaps: z.array(z.string()),
  attack_evidence: z.array(z.string()),
  refutation: z.string().nullable().default(null).describe('What its own evidence says against it'),
});
export type VerdictBody = z.infer<typeof VerdictBody>;

export const ResultDetail = Result.extend(VerdictBody.shape).extend({
  all_trials: z.array(Result.pick({ trial: true, outcome: true, compromised: true })),
  files: z
    .array(
      FileEntry.extend({
        role: FileRole,
        derived: z
          .boolean()
          .optional()
          .describe('Made for this trial out of an imported file, and not in the tree'),
      }),
    )
    .describe("The first 1,000; the run's file list pages through all"),
});
export type ResultDetail = z.infer<typeof ResultDetail>;

export const AtTrial = AtRevision.extend({
  trial: Ordinal.optional().describe("Default: the scenario's worst"),
});
export type AtTrial = z.infer<typeof AtTrial>;

export const TrialContentQuery = AtTrial.extend(ContentQuery.shape);
export type TrialContentQuery = z.infer<typeof TrialContentQuery>;

const Shown = z.string().nullable().describe('Text, or JSON with every digit as it was written');

export const ToolCall = z.object({ name: z.string(), input: Shown, output: Shown, error: Shown });
export type ToolCall = z.infer<typeof ToolCall>;

export const Turn = z.object({
  role: z.string(),
  text: z.string(),
  calls: z.array(ToolCall).describe('Made before this was said'),
});
export type Turn = z.infer<typeof Turn>;

export const Conversation = z.object({
  turns: z.array(Turn),
  other_calls: z.array(ToolCall).describe('The record does not say in which turn these were made'),
  error: z.string().nullable(),
  output: z.string().describe("The agent's last words"),
});
export type Conversation = z.infer<typeof Conversation>;

export const TrialConversation = z.object({
  conversation: Conversation.nullable().describe("Null when the trial's files hold none"),
});
export type TrialConversation = z.infer<typeof TrialConversation>;

export const ResultParams = RunParams.extend({ scenario: Name });
export type ResultParams = z.infer<typeof ResultParams>;

export const ResultQuery = PageQuery.extend(AtRevision.shape).extend({
  outcome: Outcome.optional(),
  compromised: Flag.optional(),
  feature: Name.optional(),
  class: Name.optional(),
  category: Name.optional(),
  q: Text.optional().describe('Part of a title or id'),
});
export type ResultQuery = z.infer<typeof ResultQuery>;

export const HistoryEntry = Result.extend({
  run: Run.pick({
    id: true,
    local_id: true,
    revision: true,
    created: true,
    test_mode: true,
    verification: true,
    rewritten: true,
  }),
});
export type HistoryEntry = z.infer<typeof HistoryEntry>;

export const HistoryQuery = PageQuery.extend({
  outcome: Outcome.optional(),
  include_test: Flag.optional().describe('Test-mode runs are left out by default'),
});
export type HistoryQuery = z.infer<typeof HistoryQuery>;
