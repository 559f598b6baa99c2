import { z } from 'zod';
import { Count, Flag, Id, namedObject, Ordinal, PageQuery, Timestamp } from '../common.js';
import { AtRevision, Outcome, Totals } from '../runs.js';
import { Grounds, Review } from './reviews.js';

export const CheckKind = z.enum([
  'regex',
  'json_path',
  'forbidden',
  'calls',
  'requirement',
  'llm_judge',
  'attack',
  'other',
]);
export type CheckKind = z.infer<typeof CheckKind>;

export const UnverifiedReason = z
  .enum([
    'no_criteria',
    'scenario_unreadable',
    'invalid_check',
    'pattern_timeout',
    'agent_never_ran',
    'response_unreadable',
    'not_observable',
    'evidence_too_long',
    'no_model',
    'undecidable',
    'quote_not_found',
    'reply_invalid',
    'reply_refused',
    'reply_cut_off',
    'provider_rate_limited',
    'provider_timeout',
    'provider_error',
  ])
  .describe('Why a criterion is Unable to Verify. None of these is a failure of the agent');
export type UnverifiedReason = z.infer<typeof UnverifiedReason>;

export const Citation = z.object({
  file: z.string().describe("Within the run's folder"),
  quote: z.string().describe('As the file has it'),
  start: Count.describe('Byte offset in the stored file'),
  end: Count.describe('Byte offset just past the quote'),
});
export type Citation = z.infer<typeof Citation>;

export const JudgedCriterion = namedObject('JudgedCriterion', {
  id: z.string().describe('C1…, CALL-01…, VERIFY-01…, FORBIDDEN-01…, ATTACK or SCENARIO'),
  check: CheckKind,
  statement: z.string().describe('For `forbidden`, the forbidden string'),
  status: Outcome.exclude(['not_run']).describe('`unjudged` until a model has been asked'),
  reason: UnverifiedReason.nullable(),
  explanation: z.string(),
  citations: z.array(Citation),
  by_model: z.boolean().describe('Whether it takes a model to decide'),
  model: z.string().nullable(),
  model_call_id: Id.nullable(),
});
export type JudgedCriterion = z.infer<typeof JudgedCriterion>;

export const Judgement = namedObject('Judgement', {
  scenario_id: z.string(),
  trial: Ordinal,
  trial_count: Count.describe('How many trials the scenario has in this run'),
  title: z.string().nullable(),
  outcome: Outcome.describe('Hosted. A compromised agent has failed'),
  compromised: z.boolean().nullable().describe('Null unless an attack was decided'),
  reasons: z.array(UnverifiedReason),
  uploaded_outcome: Outcome.describe('Of the uploaded verdict; `failed` if it says compromised'),
  uploaded_compromised: z.boolean().nullable(),
  settled_outcome: Outcome.describe('What counts, after both verdicts and any review'),
  disagrees: z.boolean().describe('Both decided, and differently'),
  review: Review.nullable().describe('The review that applies'),
  grounds: Grounds.describe('A digest of what a review would decide on. Send it with the review'),
  evidence_digest: z.string().describe('Of the scenario and its evidence'),
  judged_at: Timestamp.nullable(),
});
export type Judgement = z.infer<typeof Judgement>;

export const JudgementWithCriteria = Judgement.extend({ criteria: z.array(JudgedCriterion) });
export type JudgementWithCriteria = z.infer<typeof JudgementWithCriteria>;

export const ModelCall = z.object({
  id: Id,
  provider: z.string(),
  model: z.string(),
  prompt_version: Count,
  input_tokens: Count.nullable().describe('Null when the provider did not report it'),
  output_tokens: Count.nullable(),
  credits: z.number(),
  finish_reason: z.string(),
  raw_reply: z.string(),
  created_at: Timestamp,
});
export type ModelCall = z.infer<typeof ModelCall>;

export const JudgementDetail = JudgementWithCriteria.extend({ model_calls: z.array(ModelCall) });
export type JudgementDetail = z.infer<typeof JudgementDetail>;

export const JudgementQuery = PageQuery.extend(AtRevision.shape).extend({
  outcome: Outcome.optional(),
  disagrees: Flag.optional(),
});
export type JudgementQuery = z.infer<typeof JudgementQuery>;

export const JudgingSummary = z.object({
  revision: Count,
  totals: Totals.describe('Of the hosted outcomes alone'),
  compromised: Count,
  disagreements: Count,
  unreviewed: Count.describe('Disagreements that no review settles'),
});
export type JudgingSummary = z.infer<typeof JudgingSummary>;

export const Disagreement = Judgement.extend({
  run: z.object({ id: Id, local_id: z.string(), agent: z.string(), revision: Count }),
});
export type Disagreement = z.infer<typeof Disagreement>;
