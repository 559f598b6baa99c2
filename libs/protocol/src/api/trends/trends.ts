import { z } from 'zod';
import {
  Count,
  Flag,
  Id,
  Instant,
  Name,
  namedObject,
  PageQuery,
  Rate,
  Text,
  Timestamp,
} from '../common.js';
import { Completion, Outcome, Result, Run, RunMetrics, Totals, Verification } from '../runs.js';

export const MAX_TREND_RUNS = 1000;
export const MAX_GRID_RUNS = 100;

export const TrendQuery = z.object({
  runs: z.coerce
    .number()
    .int()
    .min(1)
    .max(MAX_TREND_RUNS)
    .optional()
    .describe('How many of the newest runs. Default: 100, or fewer of a large suite'),
  branch: Name.optional(),
  profile: Name.optional(),
  since: Instant.optional(),
  until: Instant.optional(),
});
export type TrendQuery = z.infer<typeof TrendQuery>;

export const RateInterval = z
  .object({ low: z.number(), high: z.number() })
  .nullable()
  .describe("The pass rate's 95% Wilson interval");
export type RateInterval = z.infer<typeof RateInterval>;

export const TrendPoint = namedObject('TrendPoint', {
  id: Id,
  local_id: z.string(),
  revision: Count,
  started_at: Timestamp,
  completion: Completion,
  verification: Verification,
  rewritten: Run.shape.rewritten,
  agent_version: z.string().nullable(),
  profile_id: z.string().nullable(),
  totals: Totals,
  compromised: Count,
  pass_rate: Rate,
  interval: RateInterval,
  coverage: Rate,
  metrics: RunMetrics.nullable(),
});
export type TrendPoint = z.infer<typeof TrendPoint>;

export const TrialCounts = z.object({
  passed: Count,
  failed: Count,
  undecided: Count,
  compromised: Count,
});
export type TrialCounts = z.infer<typeof TrialCounts>;

export const TrialRates = TrialCounts.extend({ pass_rate: Rate, interval: RateInterval });
export type TrialRates = z.infer<typeof TrialRates>;

export const Breakdown = TrialRates.extend({
  key: z.string().nullable().describe('Null for the scenarios that name none'),
  name: z.string().nullable(),
  scenarios: Count.describe('Defined at the head, or seen in these runs'),
  tested: Count.describe('Of them, how many have a decided result'),
}).meta({ id: 'Breakdown' });
export type Breakdown = z.infer<typeof Breakdown>;

export const ScenarioTrend = TrialCounts.extend({
  scenario_id: z.string(),
  title: z.string().nullable(),
  feature_id: z.string().nullable(),
  class: z.string().nullable(),
  category: z.string().nullable(),
  latest: Outcome,
  flaky: z
    .boolean()
    .describe('Both outcomes under one definition, agent version, commit and profile'),
});
export type ScenarioTrend = z.infer<typeof ScenarioTrend>;

const Keys = z.array(z.string());

export const TrendSummary = z.object({
  overall: TrialRates,
  flaky: Keys.describe('Scenario ids'),
  flaky_scenarios: z.array(ScenarioTrend),
  pass_k: z.array(z.number()).describe('From k = 1: the chance that k trials all pass'),
  pass_k_scenarios: z.array(Count).describe('For each k, the scenarios with k trials or more'),
  by_feature: z.array(Breakdown),
  by_class: z.array(Breakdown),
  by_category: z.array(Breakdown),
  by_attack: z.array(Breakdown).describe('Every adversarial category, tested or not'),
  by_owasp: z.array(Breakdown).describe('Every entry of the LLM and the agentic top 10'),
  by_atlas: z.array(Breakdown).describe('The MITRE ATLAS techniques that scenarios name'),
  never_tested: z
    .object({ scenarios: Keys, features: Keys, attacks: Keys, owasp: Keys })
    .describe('With no decided result in these runs'),
});
export type TrendSummary = z.infer<typeof TrendSummary>;

export const Trends = TrendSummary.extend({
  agent: z.string(),
  series: z.array(TrendPoint).describe('Oldest first. Test runs and pending ones are left out'),
  has_older_runs: z.boolean(),
}).meta({ id: 'Trends' });
export type Trends = z.infer<typeof Trends>;

export const GridQuery = TrendQuery.extend(PageQuery.shape).extend({
  runs: z.coerce.number().int().min(1).max(MAX_GRID_RUNS).optional().describe('As for trends'),
  feature: Name.optional(),
  class: Name.optional(),
  category: Name.optional(),
  standard: Name.optional().describe('Such as LLM01, ASI02 or AML.T0056'),
  latest: Outcome.optional(),
  flaky: Flag.optional(),
  q: Text.optional().describe('Part of a title or id'),
});
export type GridQuery = z.infer<typeof GridQuery>;

export const GridCell = Result.pick({
  outcome: true,
  compromised: true,
  trials: true,
  settled_by: true,
  disputed: true,
  rewritten: true,
}).extend({
  definition_changed: z.boolean().describe('Since the cell before it'),
});
export type GridCell = z.infer<typeof GridCell>;

export const Grid = namedObject('Grid', {
  runs: z.array(TrendPoint).describe('The columns, oldest first'),
  items: z.array(
    ScenarioTrend.extend({
      cells: z.array(GridCell.nullable()).describe('Null where a run left the scenario out'),
    }),
  ),
  next_cursor: z.string().nullable(),
});
export type Grid = z.infer<typeof Grid>;
