import { type Names, readNames } from '#identity';
import type { Tx } from '#platform';
import { type Budget, formatCredits, formatMicro, toCredits } from '#protocol';
import { endOfMonth } from '../calendar.js';
import { remainingOf, thresholdReached } from '../ledger/limits.js';
import { type BudgetLimit, isRefusing } from './budget-limits.js';

export async function presentBudgets(tx: Tx, limits: BudgetLimit[]): Promise<Budget[]> {
  const names = await readNames(
    tx,
    limits.map(({ budget }) => budget),
  );
  return limits.map((limit) => presentBudget(limit, names));
}

export function presentBudget(limit: BudgetLimit, names: Names): Budget {
  const { scope, month, budget } = limit;
  const figures = {
    id: budget.id,
    scope,
    subject_id: budget.subjectId,
    subject_name: names.get(budget.subjectId) ?? budget.subjectId,
    month,
    limit: toCredits(limit.limit),
    spent: toCredits(limit.spent),
    reserved: toCredits(limit.reserved),
    remaining: toCredits(remainingOf(limit)),
    thresholds: budget.thresholds,
    resets_at: endOfMonth(month).toISOString(),
    updated_at: budget.updatedAt.toISOString(),
  };
  const name = describeBudget(figures);
  const spent = `${formatCredits(figures.spent)} of ${formatCredits(figures.limit)} credits are spent`;
  if (limit.spent >= limit.limit) {
    return { ...figures, state: 'exhausted', warning: `${name} is used up: ${spent}.` };
  }
  if (isRefusing(limit)) {
    const cost = formatMicro(Number(budget.refusedAmount));
    const warning = `${name} is refusing calls: ${spent}, and a call may cost ${cost}.`;
    return { ...figures, state: 'exhausted', warning };
  }
  const threshold = thresholdReached(limit, budget.thresholds);
  if (threshold === null) return { ...figures, state: 'ok', warning: null };
  return { ...figures, state: 'warning', warning: `${name} has reached ${threshold}%: ${spent}.` };
}

export function describeBudget(budget: Pick<Budget, 'scope' | 'subject_name'>): string {
  return `The monthly budget of the ${budget.scope} ${budget.subject_name}`;
}
