import { readNames } from '#identity';
import type { Tx } from '#platform';
import { formatMicro } from '#protocol';
import { announceExhaustion } from '../alerts/announce.js';
import { type BudgetLimit, noteRefusal, readBudgetsOf } from '../budgets/budget-limits.js';
import { describeBudget, presentBudget } from '../budgets/present-budget.js';
import { monthOf } from '../calendar.js';
import type { Account } from './account.js';
import { findObstacle, type Limit, type LimitScope, type Obstacle, remainingOf } from './limits.js';
import type { Reservation } from './reservations.js';
import { invocationKey, readTotal } from './spend-totals.js';

type AnyLimit = BudgetLimit | (Limit & { scope: 'balance' | 'invocation' });

export interface Refusal {
  status: 'wait' | 'exhausted';
  limit: { scope: LimitScope; remaining: number; message: string };
}

/** What stands in the way of spending this much as the reservation's spender, if anything. */
export async function checkLimits(
  tx: Tx,
  account: Account,
  reservation: Reservation,
  amount: number,
): Promise<Obstacle<AnyLimit> | null> {
  const { orgId, balance, reserved } = account;
  const limits: AnyLimit[] = await readBudgetsOf(tx, reservation, monthOf(reservation.day));
  if (reservation.drawsOnBalance) {
    limits.unshift({ scope: 'balance', limit: balance + reserved, spent: 0, reserved });
  }
  if (reservation.invocationCap !== null) {
    const total = await readTotal(tx, orgId, invocationKey(reservation.invocationId));
    limits.push({ scope: 'invocation', limit: Number(reservation.invocationCap), ...total });
  }
  return findObstacle(amount, limits);
}

/** Explains an obstacle, and tells the org's admins if it is one that waiting will not clear. */
export async function refuse(
  tx: Tx,
  account: Account,
  { status, limit }: Obstacle<AnyLimit>,
  amount: number,
): Promise<Refusal> {
  const isExhausted = status === 'exhausted';
  const noted = 'budget' in limit && (isExhausted ? await noteRefusal(tx, limit, amount) : limit);
  const budget = noted ? presentBudget(noted, await readNames(tx, [noted.budget])) : null;
  const name = budget
    ? describeBudget(budget)
    : NAMES[limit.scope === 'balance' ? 'balance' : 'cap'];
  const remaining = remainingOf(isExhausted ? { ...limit, reserved: 0 } : limit);
  const message = [
    `${name} has ${formatMicro(remaining)} credits left, and the next call may cost ${formatMicro(amount)}.`,
    isExhausted ? remedyFor(limit.scope) : 'It waits for the calls that are under way.',
  ].join(' ');
  if (isExhausted && limit.scope !== 'invocation') {
    await announceExhaustion(tx, account, budget, message);
  }
  return { status, limit: { scope: limit.scope, remaining, message } };
}

const NAMES = { balance: "The org's balance", cap: "This invocation's budget" };

function remedyFor(scope: LimitScope): string {
  if (scope === 'balance') return "Ask the server's operator to grant credits.";
  if (scope === 'invocation') return 'Run it again, with a larger budget or none.';
  return 'An admin can raise it on the Credits page or with `rookery budget set`; it starts again next month.';
}
