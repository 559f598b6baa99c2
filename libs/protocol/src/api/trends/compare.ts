import { z } from 'zod';
import { FieldChange } from '../agents.js';
import { Count, Name, namedObject, Ordinal } from '../common.js';
import { AtRevision, Outcome, Run, TrialTotals } from '../runs.js';

/** Gravest first, which is the order of a comparison's changes. */
export const ChangeKind = z.enum([
  'regressed',
  'newly_failing',
  'lost_coverage',
  'definition_changed',
  'removed',
  'still_failing',
  'added',
  'fixed',
  'gained_coverage',
]);
export type ChangeKind = z.infer<typeof ChangeKind>;

export const Sameness = z.enum(['same', 'changed', 'unknown']);
export type Sameness = z.infer<typeof Sameness>;

const Side = z
  .object({
    outcome: Outcome,
    compromised: z.boolean().nullable(),
    rewritten: z.boolean(),
    trials: TrialTotals.optional(),
  })
  .nullable()
  .describe('Null when the run does not have the scenario');

export const ScenarioChange = namedObject('ScenarioChange', {
  scenario_id: z.string(),
  title: z.string().nullable(),
  change: ChangeKind,
  definition: Sameness.describe('`unknown` unless both runs hold the scenario as it was run'),
  within_noise: z
    .boolean()
    .default(false)
    .describe(
      'One version both passes and fails it, and the two rates differ by no more than chance',
    ),
  base: Side,
  head: Side,
});
export type ScenarioChange = z.infer<typeof ScenarioChange>;

const ScenarioIds = z.array(z.string());

export const ResultChanges = z.object({
  regressed: ScenarioIds.describe('Passed, and now fails'),
  newly_failing: ScenarioIds.describe('Was undecided, and now fails'),
  lost_coverage: ScenarioIds.describe('Was decided, and now is not'),
  definition_changed: ScenarioIds.describe('In no other list, whatever its outcomes'),
  removed: ScenarioIds,
  still_failing: ScenarioIds,
  added: ScenarioIds,
  fixed: ScenarioIds,
  gained_coverage: ScenarioIds.describe('Was undecided, and now passes'),
  definition_unknown: ScenarioIds.describe('In both runs, and compared by outcome alone'),
  unchanged: Count.describe('Passed in both runs, or undecided in both'),
  changes: z.array(ScenarioChange),
});
export type ResultChanges = z.infer<typeof ResultChanges>;

const Pin = z.string().nullable().default(null);

/** What a run says it ran against. Stored with each revision. */
export const RunPins = z.object({
  agent_version: Pin,
  agent_version_id: Pin,
  tree_hash: Pin,
  agent_digest: Pin,
  /** The commit, with the digest of any uncommitted changes. */
  code: Pin,
  profile_id: Pin,
  profile_revision: Pin,
  profile_digest: Pin,
});
export type RunPins = z.infer<typeof RunPins>;

const Fields = z.array(FieldChange).nullable().describe('Null unless both runs hold the file');

export const SetupChange = z.object({
  change: Sameness,
  base: z.string().nullable(),
  head: z.string().nullable(),
  fields: Fields,
});
export type SetupChange = z.infer<typeof SetupChange>;

export const Comparison = ResultChanges.extend({
  base: Run,
  head: Run,
  agent_version: SetupChange,
  profile: SetupChange,
}).meta({ id: 'Comparison' });
export type Comparison = z.infer<typeof Comparison>;

export const ScenarioComparison = ScenarioChange.extend({
  change: ChangeKind.nullable().describe('Null when nothing changed'),
  fields: Fields,
});
export type ScenarioComparison = z.infer<typeof ScenarioComparison>;

export const CompareQuery = AtRevision.extend({
  base: Name.describe('The hosted id of the run to compare with'),
  base_revision: Ordinal.optional().describe('Default: its latest'),
});
export type CompareQuery = z.infer<typeof CompareQuery>;
