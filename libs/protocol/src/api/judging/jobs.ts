import { z } from 'zod';
import { Actor, Count, Id, namedObject, Ordinal, PageQuery, Timestamp } from '../common.js';
import { Credits } from '../credits/index.js';

export const NewJudgeJob = z.strictObject({
  revision: Ordinal.optional().describe('Default: the latest'),
  budget: Credits.optional().describe('The most that this job may spend'),
  include_test: z.boolean().optional().describe('Needed for a test-mode run'),
  retry: z.boolean().optional().describe('Pay to ask again where a reply gave Unable to Verify'),
});
export type NewJudgeJob = z.infer<typeof NewJudgeJob>;

export const NewCheckJob = NewJudgeJob.pick({ revision: true, include_test: true });
export type NewCheckJob = z.infer<typeof NewCheckJob>;

export const JudgeJobStatus = z.enum(['running', 'done', 'exhausted', 'cancelled', 'failed']);
export type JudgeJobStatus = z.infer<typeof JudgeJobStatus>;

const Steps = z.object({ done: Count, total: Count });

export const JudgeJob = namedObject('JudgeJob', {
  id: Id,
  project_id: Id,
  run_id: Id,
  revision: Count,
  status: JudgeJobStatus.describe('`running` until the last call under way has ended'),
  stop_message: z.string().nullable().describe('Why it stops early'),
  automatic: z.boolean(),
  requested_by: Actor,
  budget: z.number().nullable(),
  credits: z.number().describe('Spent so far'),
  scenarios: Steps.describe('Read and put through the checks that need no model'),
  questions: Steps.describe('Criteria for the model. The total grows as scenarios are read'),
  cache_hits: Count,
  created_at: Timestamp,
  finished_at: Timestamp.nullable(),
});
export type JudgeJob = z.infer<typeof JudgeJob>;

export const JudgeJobDetail = JudgeJob.extend({
  warnings: z
    .array(z.string())
    .describe('Budgets that are past a threshold, and automatic judging outside `budget`'),
});
export type JudgeJobDetail = z.infer<typeof JudgeJobDetail>;

export const JudgeJobQuery = PageQuery.extend({
  run: Id.optional(),
  status: JudgeJobStatus.optional(),
});
export type JudgeJobQuery = z.infer<typeof JudgeJobQuery>;

export const JudgeEstimate = namedObject('JudgeEstimate', {
  runs: Count.describe('Runs with something left to judge'),
  runs_not_counted: Count.describe("A project's estimate covers its newest runs only"),
  scenarios: Count,
  model_calls: Count.describe('Criteria that take a model'),
  credits: z.number().describe('The likely cost'),
  max_credits: z.number().describe('If every call cost all that is reserved for it'),
  model: z.string().nullable().describe('Null when none is configured'),
});
export type JudgeEstimate = z.infer<typeof JudgeEstimate>;
