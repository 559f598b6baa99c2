import { z } from 'zod';
import { Count, Id, namedObject, Ordinal } from './common.js';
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
});
export type FailureGroup = z.infer<typeof FailureGroup>;

export const FailureGroups = z.object({
  groups: z
    .array(FailureGroup)
    .describe('Failures, largest first; then likewise what is Unable to Verify'),
  unlisted: Count.describe(`Scenarios in groups past the first ${MAX_FAILURE_GROUPS}`),
});
export type FailureGroups = z.infer<typeof FailureGroups>;
