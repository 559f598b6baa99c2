// What the statistical rule found, as a decision records it and as a reader is told.
import { type GateStatistics, type Outcome, sumBy } from '#protocol';
import type { Sample } from '../statistics/sample.js';
import { STATISTICAL_METHOD, type Weighing } from '../statistics/weigh-trials.js';
import { percent } from '../text/wording.js';

export const MAX_NAMED = 5;
const LETTERS: Partial<Record<Outcome, string>> = { passed: 'p', failed: 'f' };
const WORST_FIRST = ['regressed', 'inconclusive', 'pass'];

export function pickWorstStatistics(all: readonly GateStatistics[]): GateStatistics | null {
  const rank = ({ answer }: GateStatistics): number => WORST_FIRST.indexOf(answer);
  return all.toSorted((a, b) => rank(a) - rank(b) || a.interval.low - b.interval.low)[0] ?? null;
}

export function presentStatistics(
  weighing: Weighing,
  samples: readonly Sample[],
  terms: Pick<GateStatistics, 'margin' | 'history'>,
): GateStatistics {
  const { passRate, historyRate, low, high, rounds } = weighing.suite;
  return {
    ...terms,
    answer: weighing.answer,
    summary: summarise(weighing, terms),
    method: STATISTICAL_METHOD,
    pass_rate: passRate,
    history_rate: historyRate,
    difference: passRate - historyRate,
    interval: { low, high },
    rounds,
    history_trials: sumBy(samples, ({ history }) => history.total),
    more_trials: Array.from(weighing.moreTrials, ([id, trials]) => ({ scenario_id: id, trials })),
    inputs: samples.map(({ scenarioId, outcomes, history }) => ({
      scenario_id: scenarioId,
      trials: outcomes.map((outcome) => LETTERS[outcome] ?? 'u').join(''),
      history,
    })),
  };
}

const WHERE = {
  latest: 'on the default branch',
  earlier: 'on the default branch before it slid',
  pinned: 'at the pinned baseline',
};

function summarise(
  { suite, broken }: Weighing,
  { margin, history }: Pick<GateStatistics, 'margin' | 'history'>,
): string {
  // Each bound is rounded away from the claim that it supports.
  const findings = {
    within_margin:
      suite.low >= 0
        ? 'a drop is ruled out'
        : `a drop of more than ${Math.min(Math.ceil(-100 * suite.low), points(margin))} points is ruled out`,
    worse: 'that is more than chance explains',
    open: `a drop of ${points(margin)} points is not ruled out yet`,
  };
  const rates = `Pass rate ${percent(suite.passRate)}, against ${percent(suite.historyRate)} ${WHERE[history]}`;
  return `${rates}; ${findings[suite.answer]}${broken.length > 0 ? `, and ${nameSome(broken)} broke` : ''}.`;
}

export function points(share: number): number {
  return Math.round(1000 * share) / 10;
}

export function nameSome(ids: readonly string[]): string {
  const more = ids.length > MAX_NAMED ? ` and ${ids.length - MAX_NAMED} others` : '';
  return ids.slice(0, MAX_NAMED).join(', ') + more;
}
