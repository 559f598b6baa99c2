import { z } from 'zod';
import {
  Actor,
  Count,
  Id,
  Name,
  namedObject,
  Ordinal,
  PageQuery,
  Rate,
  Text,
  Timestamp,
} from '../common.js';
import { Outcome } from '../runs.js';

export const DecidedOutcome = Outcome.extract(['passed', 'failed']);
export type DecidedOutcome = z.infer<typeof DecidedOutcome>;

export const ReviewDecision = z
  .enum(['confirm', 'overrule'])
  .describe('Whether the hosted judge was right');
export type ReviewDecision = z.infer<typeof ReviewDecision>;

export const Grounds = z.string().regex(/^[\da-f]{64}$/);

export const NewReview = z.strictObject({
  decision: ReviewDecision,
  reason: Text.trim().min(1),
  trial: Ordinal.optional().describe("Default: the scenario's worst"),
  revision: Ordinal.optional().describe('The revision that the reviewer read. Default: the latest'),
  grounds: Grounds.optional().describe('Of the judgement that was read. Refused if it has changed'),
});
export type NewReview = z.infer<typeof NewReview>;

export const Review = namedObject('Review', {
  id: Id,
  run_id: Id,
  scenario_id: z.string(),
  trial: Ordinal,
  decision: ReviewDecision,
  outcome: DecidedOutcome.describe('What the reviewer found'),
  hosted_outcome: DecidedOutcome,
  uploaded_outcome: Outcome,
  reason: z.string(),
  reviewer: Actor,
  created_at: Timestamp,
});
export type Review = z.infer<typeof Review>;

export const ReviewQuery = PageQuery.extend({ run: Id.optional(), scenario: Name.optional() });
export type ReviewQuery = z.infer<typeof ReviewQuery>;

export const ReviewQueueQuery = PageQuery.extend({
  state: z.enum(['open', 'settled', 'all']).default('open'),
  agent: Name.optional(),
  run: Id.optional(),
});
export type ReviewQueueQuery = z.infer<typeof ReviewQueueQuery>;

export const OpenReviews = z.object({
  projects: z.array(z.object({ id: Id, open: Count })).describe('Those with any that is open'),
});
export type OpenReviews = z.infer<typeof OpenReviews>;

export const AgreementFigures = z.object({
  reviewed: Count,
  confirmed: Count,
  false_passes: Count.describe('The judge passed what the reviewer failed'),
  false_failures: Count.describe('The judge failed what the reviewer passed'),
  rate: Rate,
  interval: z.tuple([z.number(), z.number()]).nullable().describe('95% Wilson interval'),
});
export type AgreementFigures = z.infer<typeof AgreementFigures>;

export const JudgeAgreement = AgreementFigures.extend({
  by_judge: z.array(
    AgreementFigures.extend({ model: z.string().nullable().describe('Null for checks alone') }),
  ),
});
export type JudgeAgreement = z.infer<typeof JudgeAgreement>;
