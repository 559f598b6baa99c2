import { z } from 'zod';
import { Actor, Count, Name, namedObject, Text, Timestamp } from '../common.js';

export const MAX_REQUIRED_SCENARIOS = 5000;

const Fraction = z.number().min(0).max(1);
const setting = (description: string): z.ZodBoolean => z.boolean().describe(description);

export const GateSettings = z.object({
  allow_test_runs: setting('A test-mode run can pass'),
  allow_old_evidence: setting('In CI, a run that git tracks or that predates the commit can pass'),
  allow_rewritten_runs: setting('A run can pass although another version of it was worse'),
  required_scenarios: z
    .array(Name)
    .max(MAX_REQUIRED_SCENARIOS)
    .describe('Must be in the run, and pass. `AGENT/ID` binds one agent only'),
  max_unverifiable: Count.describe('How many scenarios may be Unable to Verify'),
  min_pass_rate: Fraction.describe(
    'Of the decided scenarios; 1 tolerates no failure, unless failures are weighed',
  ),
  max_regression: Fraction.gt(0)
    .nullable()
    .describe('Weigh failures against history, and rule out this loss of pass rate'),
  min_scenario_pass_rate: Fraction.nullable().describe(
    'Of the trials of a scenario with no history',
  ),
  min_coverage: Fraction.describe('Decided criteria, of all criteria'),
  max_age_seconds: z.number().int().positive().nullable().describe('Since the run started'),
  require_whole_suite: setting('A decision on a part of the suite cannot pass'),
  require_no_gaps: setting('No file of the evidence is missing or unreadable'),
  require_no_regression: setting('No scenario is worse than in the baseline, or gone'),
  require_same_definitions: setting("Scenarios are defined as in the baseline's run"),
  require_same_commit: setting('The evidence was uploaded from the commit being gated'),
  require_ci_upload: setting('The evidence was uploaded by a trusted CI identity'),
  require_hosted_judging: setting('The hosted judge has decided every scenario'),
  require_judge_agreement: setting('That, and a review has settled each disagreement'),
});
export type GateSettings = z.infer<typeof GateSettings>;

/** Strict, so that a misspelt setting is refused rather than left as it was. */
export const GateSettingChanges = z.strictObject(GateSettings.shape).partial();
export type GateSettingChanges = z.infer<typeof GateSettingChanges>;

export const GatePolicy = namedObject('GatePolicy', {
  version: Count.describe('0 is the default, which nobody saved'),
  settings: GateSettings,
  note: z.string().nullable(),
  created_by: Actor.nullable(),
  created_at: Timestamp.nullable(),
});
export type GatePolicy = z.infer<typeof GatePolicy>;

export const GatePolicyChange = z.strictObject({
  settings: GateSettingChanges.describe('Those left out stay as they are'),
  note: Text.optional().describe('Why'),
  base_version: Count.optional().describe('Refuse if the policy is no longer at this version'),
});
export type GatePolicyChange = z.infer<typeof GatePolicyChange>;

export const GatePolicyQuery = z.object({
  version: z.coerce.number().pipe(z.int32().min(0)).optional().describe('Default: the latest'),
});
export type GatePolicyQuery = z.infer<typeof GatePolicyQuery>;
