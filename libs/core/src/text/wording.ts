// What the CLI, its report files and the pages all print alike.
import type { GateStatistics, Result, Run, SettledBy, TrialTotals } from '#protocol';

const SETTLERS: Record<SettledBy, string> = {
  uploaded: 'the uploaded verdict',
  hosted: 'the hosted judge',
  review: 'a review',
};

/** Rounds down, so that a shortfall never reads as enough. Only all is 100%, and only none is 0%. */
export function percent(rate: number | null): string {
  if (rate === null) return '–';
  // 0.29 * 1000 falls just short of 290.
  const tenths = Math.floor(rate * 1000 + 1e-9);
  if (tenths === 0 && rate > 0) return '<0.1%';
  return `${(rate < 1 ? Math.min(tenths, 999) : tenths) / 10}%`;
}

/** A change of rate in whole points, such as +3 or -12. */
export function signedPoints(change: number): string {
  return `${change > 0 ? '+' : ''}${Math.round(100 * change)}`;
}

/** Where a change of rate lies, from 0 to 1, on an axis that has room for interval and margin. */
export function placeOnAxis(change: number, { interval, margin }: GateStatistics): number {
  const [from, to] = [Math.min(interval.low, -1.5 * margin), Math.max(interval.high, margin)];
  return (change - from) / (to - from);
}

export function describeSettler(by: SettledBy): string {
  return `settled by ${SETTLERS[by]}`;
}

export function sumTrials({ passed, failed, undecided }: TrialTotals): number {
  return passed + failed + undecided;
}

/** Null for a scenario's only trial. */
export function describeTrial(trial: number, count: number): string | null {
  return count > 1 ? `trial ${trial} of ${count}` : null;
}

/** What a reader must know beside an outcome. A plain result has no notes. */
export function noteResult(
  result: Partial<Pick<Result, 'trials' | 'settled_by' | 'disputed' | 'rewritten'>>,
): string[] {
  const { trials, settled_by: by = 'uploaded', disputed, rewritten } = result;
  const isRepeated = trials !== undefined && sumTrials(trials) > 1;
  return [
    ...(isRepeated ? [`${trials.passed} of ${sumTrials(trials)} trials passed`] : []),
    ...(by === 'uploaded' ? [] : [describeSettler(by)]),
    ...(disputed ? ['the judges disagree'] : []),
    ...(rewritten ? ['verdict rewritten'] : []),
  ];
}

/** Whether its numbers must carry a mark: its files disagree, or a failure was edited away. */
export function isInDoubt(run: Pick<Run, 'verification' | 'rewritten'>): boolean {
  return run.verification === 'contradicted' || run.rewritten > 0;
}

export function describeUnindexed(runs: number): string {
  const waiting = runs === 1 ? '1 run is' : `${runs} runs are`;
  return `${waiting} not indexed yet, so matches may be missing.`;
}
