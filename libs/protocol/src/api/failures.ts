import { z } from 'zod';
import { Count, Id, namedObject, Ordinal } from './common.js';
import { Credits } from './credits/index.js';
import { Outcome } from './runs.js';

export const MAX_FAILURE_GROUPS = 50;
export const MAX_GROUP_SCENARIOS = 1000;

const Excerpt = z.string().nullable();

export const Exchange = z.object({
  asked: Excerpt.describe("The scenario's goal, or the user's first words"),
  calls: z.array(z.string()).describe('The last few, each with its arguments and its answer'),
  call_count: Count,
  reply: Excerpt.describe("The agent's last words"),
  error: Excerpt.describe('Why the agent gave no answer'),
});
export type Exchange = z.infer<typeof Exchange>;

export const FailureExample = z
  .object({
    run_id: Id,
    revision: Count,
    scenario_id: z.string(),
    trial: Ordinal,
    title: Excerpt,
    expected: Excerpt,
    actual: Excerpt.describe('What the check or the judge found instead'),
    ...Exchange.shape,
  })
  .describe('Long texts are cut. All of it is untrusted evidence');
export type FailureExample = z.infer<typeof FailureExample>;

export const FailureStart = z.object({
  commit: z.string(),
  run_id: Id,
  local_id: z.string(),
  or_earlier: z.boolean().describe('Older runs were not looked at'),
});
export type FailureStart = z.infer<typeof FailureStart>;

export const Hypothesis = z
  .object({
    cause: z.string(),
    remedy: z.string(),
    fault: z.enum(['agent', 'scenario', 'harness']),
    confidence: z.enum(['low', 'medium', 'high']),
    quotes: z.array(z.object({ file: z.string(), quote: z.string() })),
    model: z.string(),
  })
  .describe("A model's guess, which changes no outcome. Only its quotes are checked");
export type Hypothesis = z.infer<typeof Hypothesis>;

export const Analysis = z.object({
  status: z
    .enum(['pending', 'done', 'unusable', 'exhausted', 'failed'])
    .describe('`unusable`: the reply was malformed, or quoted what the evidence does not hold'),
  hypothesis: Hypothesis.nullable(),
  message: z.string().nullable().describe('Why there is no hypothesis'),
  credits: z.number(),
});
export type Analysis = z.infer<typeof Analysis>;

export const NewAnalyses = z.strictObject({
  revision: z.int32().min(1).optional().describe('Default: the latest'),
  budget: Credits.optional().describe('The most that this request may spend'),
  retry: z.boolean().optional().describe('Pay to ask again where a reply was unusable'),
});
export type NewAnalyses = z.infer<typeof NewAnalyses>;

export const AnalysisRequest = z.object({
  group_ids: z.array(z.string()).describe('The groups that the model will be asked about'),
});
export type AnalysisRequest = z.infer<typeof AnalysisRequest>;

export const FailureGroup = namedObject('FailureGroup', {
  id: z.string().describe('The same for the same cause in another run'),
  agent: z.string(),
  profile: z.string().nullable(),
  outcome: Outcome.extract(['failed', 'unverifiable']),
  check: z.string().describe('The kind of check, such as `regex`, `calls` or `other`'),
  summary: z.string(),
  count: Count,
  scenario_ids: z.array(z.string()).describe(`The first ${MAX_GROUP_SCENARIOS}`),
  example: FailureExample,
  new_count: Count.nullable().describe('How many did not end so in the baseline, if one exists'),
  began: FailureStart.nullable().describe('The first of an unbroken line of runs that show it'),
  analysis: Analysis.nullable().describe('Null until the model is asked'),
});
export type FailureGroup = z.infer<typeof FailureGroup>;

export const FailureGroups = z.object({
  groups: z
    .array(FailureGroup)
    .describe('Failures, largest first; then likewise what is Unable to Verify'),
  unlisted: Count.describe(`Scenarios in groups past the first ${MAX_FAILURE_GROUPS}`),
});
export type FailureGroups = z.infer<typeof FailureGroups>;
