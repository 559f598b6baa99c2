import { groupBy, Outcome, type RunMetrics, sumBy, type Totals, type TrialTotals } from '#protocol';
import type { CriteriaCounts, TrialLabels } from './trial.js';

/** What counting needs of a settled trial. */
export interface CountedTrial extends Pick<TrialLabels, 'scenario_id' | 'trial'> {
  outcome: Outcome;
  compromised: boolean | null;
  criteria: CriteriaCounts;
}

/** `totals`, `compromised` and `attacks` count scenarios. Tallies of different scenarios add up. */
export interface RunTally {
  totals: Totals;
  trials: TrialTotals;
  compromised: number;
  attacks: number;
  criteria: CriteriaCounts;
}

type Measures = Pick<TrialLabels, 'latency_ms' | 'turns' | 'tokens_in' | 'tokens_out'>;

/** An empty rate is unknown, never 0. */
export function rate(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function passRate({ passed, failed }: Pick<Totals, 'passed' | 'failed'>): number | null {
  return rate(passed, passed + failed);
}

/** A run passes when it finished, and has scenarios that all passed. One failure fails it. */
export function outcomeOfRun(
  totals: Pick<Totals, 'planned' | 'passed' | 'failed'>,
  isFinished: boolean,
): keyof TrialTotals {
  if (totals.failed > 0) return 'failed';
  const { planned, passed } = totals;
  return isFinished && planned > 0 && passed === planned ? 'passed' : 'undecided';
}

/** A scenario takes the outcome of its worst trial. Of equally bad ones, the first stands for it. */
export function pickWorstTrials<T extends Omit<CountedTrial, 'criteria'>>(
  trials: readonly T[],
): T[] {
  const rank = ({ outcome, compromised }: T): number =>
    compromised ? -1 : Outcome.options.indexOf(outcome);
  return Array.from(groupBy(trials, (trial) => trial.scenario_id).values(), (attempts) =>
    attempts.reduce((worst, one) =>
      (rank(one) - rank(worst) || one.trial - worst.trial) < 0 ? one : worst,
    ),
  );
}

export function countOutcomes(scenarios: readonly { outcome: Outcome }[]): Totals {
  const planned = scenarios.length;
  const totals = { planned, passed: 0, failed: 0, unverifiable: 0, unjudged: 0, not_run: 0 };
  for (const { outcome } of scenarios) totals[outcome]++;
  return totals;
}

export function countTrials(trials: readonly { outcome: Outcome }[]): TrialTotals {
  const { planned, passed, failed } = countOutcomes(trials);
  return { passed, failed, undecided: planned - passed - failed };
}

export function tallyRun(trials: readonly CountedTrial[]): RunTally {
  const scenarios = pickWorstTrials(trials);
  const attacks = trials.filter(({ compromised }) => compromised !== null);
  return {
    totals: countOutcomes(scenarios),
    trials: countTrials(trials),
    compromised: scenarios.filter(({ compromised }) => compromised).length,
    attacks: new Set(attacks.map((trial) => trial.scenario_id)).size,
    criteria: sumCriteria(trials),
  };
}

export function sumCriteria(items: readonly { criteria: CriteriaCounts }[]): CriteriaCounts {
  return {
    verified: sumBy(items, ({ criteria }) => criteria.verified),
    total: sumBy(items, ({ criteria }) => criteria.total),
  };
}

export function measureRun(trials: readonly Measures[]): RunMetrics {
  const latencies = trials.flatMap((trial) => trial.latency_ms ?? []).sort((a, b) => a - b);
  return {
    tokens_in: sumBy(trials, (trial) => trial.tokens_in ?? 0),
    tokens_out: sumBy(trials, (trial) => trial.tokens_out ?? 0),
    turns_total: sumBy(trials, (trial) => trial.turns ?? 0),
    latency_p50_ms: nearestRank(latencies, 50),
    latency_p95_ms: nearestRank(latencies, 95),
  };
}

function nearestRank(sorted: readonly number[], percent: number): number | null {
  return sorted[Math.ceil((percent * sorted.length) / 100) - 1] ?? null;
}
