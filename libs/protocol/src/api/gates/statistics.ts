import { z } from 'zod';
import { Count, namedObject } from '../common.js';

export const WeighedScenario = z.object({
  scenario_id: z.string(),
  trials: z.string().describe('A letter a trial, in order: p passed, f failed, u undecided'),
  history: z.object({ passed: Count, total: Count }),
});

export const GateStatistics = namedObject('GateStatistics', {
  answer: z.enum(['pass', 'regressed', 'inconclusive']),
  summary: z.string().describe('The answer in a sentence'),
  method: z.string(),
  margin: z.number().describe('The loss of pass rate that had to be ruled out'),
  pass_rate: z.number().describe('The mean over scenarios, of complete rounds of trials'),
  history_rate: z.number(),
  difference: z.number().describe('`pass_rate` less `history_rate`'),
  interval: z.object({ low: z.number(), high: z.number() }).describe('Of the true difference'),
  rounds: Count.describe('How many trials of each scenario count toward `pass_rate`'),
  history_trials: Count.describe('Of all scenarios together'),
  history: z.enum(['latest', 'earlier', 'pinned']).describe('Which stretch of the default branch'),
  more_trials: z
    .array(z.object({ scenario_id: z.string(), trials: Count }))
    .describe('About how many more would decide. Empty unless inconclusive'),
  inputs: z.array(WeighedScenario).describe('All that the method read'),
});
export type GateStatistics = z.infer<typeof GateStatistics>;

export const NeededTrials = z.object({
  summary: z.string().nullable().describe('Where the statistical rule stands'),
  items: z
    .array(z.object({ scenario_id: z.string(), trials: Count }))
    .describe('About how many more would decide. Empty if no trial would change the decision'),
});
export type NeededTrials = z.infer<typeof NeededTrials>;
