import { z } from 'zod';
import { Count, Id, namedObject, Timestamp } from './common.js';
import { Credits } from './credits/index.js';
import { JudgeJobStatus } from './judging/index.js';

export const MAX_SOURCE_FILES = 60;
export const MAX_FEATURES_PER_JOB = 100;
export const MAX_SCENARIOS_PER_FEATURE = 10;
/** Room to leave in a model's input for our instructions and the lines around the data. */
export const AUTHORING_OVERHEAD_BYTES = 4000;

const common = {
  instruction: z.string().max(2000).optional().describe("The user's own wishes"),
  budget: Credits.optional().describe('The most that this job may spend'),
  retry: z.boolean().optional().describe('Pay to ask again where a cached reply is unreadable'),
};

export const NewExploreJob = z.strictObject({
  ...common,
  files: z
    .array(z.strictObject({ path: z.string().max(1000), text: z.string() }))
    .min(1)
    .max(MAX_SOURCE_FILES),
});
export type NewExploreJob = z.infer<typeof NewExploreJob>;

export const NewGenerateJob = z.strictObject({
  ...common,
  agent: z.string().describe("The agent's definition, as text"),
  categories: z
    .array(z.string().regex(/^\w{1,64}$/))
    .min(1)
    .max(20),
  reports_calls: z.boolean().describe("Whether the agent's tool calls can be checked"),
  features: z
    .array(
      z.strictObject({
        definition: z.string(),
        count: z.int().min(1).max(MAX_SCENARIOS_PER_FEATURE),
        covered: z.array(z.string()).describe('Goals of the scenarios that it already has'),
      }),
    )
    .min(1)
    .max(MAX_FEATURES_PER_JOB),
});
export type NewGenerateJob = z.infer<typeof NewGenerateJob>;

export type NewAuthoringJob =
  (NewExploreJob & { purpose: 'explore' }) | (NewGenerateJob & { purpose: 'generate' });

export const AuthoringAnswer = z.object({
  items: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe("The model's JSON. Nothing in it has been checked"),
  problem: z.string().nullable().describe('Why there is none'),
});
export type AuthoringAnswer = z.infer<typeof AuthoringAnswer>;

export const AuthoringJob = namedObject('AuthoringJob', {
  id: Id,
  project_id: Id,
  purpose: z.string(),
  status: JudgeJobStatus,
  stop_message: z.string().nullable(),
  budget: z.number().nullable(),
  credits: z.number().describe('Spent so far'),
  questions: z.object({ done: Count, total: Count }),
  cache_hits: Count,
  answers: z.array(AuthoringAnswer).describe('In the order of the questions, once it has ended'),
  created_at: Timestamp,
  finished_at: Timestamp.nullable(),
});
export type AuthoringJob = z.infer<typeof AuthoringJob>;
