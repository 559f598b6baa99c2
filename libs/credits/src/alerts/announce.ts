import { publishEvent } from '#events';
import { readNames, readOrgSlug } from '#identity';
import type { Tx } from '#platform';
import { type AlertData, type AlertType, type Budget, toCredits } from '#protocol';
import type { BudgetLimit } from '../budgets/budget-limits.js';
import { presentBudget } from '../budgets/present-budget.js';
import type { Account } from '../ledger/account.js';
import { thresholdReached } from '../ledger/limits.js';

interface Alert extends Pick<AlertData, 'message' | 'budget' | 'threshold'> {
  type: AlertType;
  occasion: string;
}

/** Announces the thresholds that the latest charge crossed or, with no charge, all those reached. */
export async function announceThresholds(
  tx: Tx,
  account: Account,
  limits: BudgetLimit[],
  charged?: number,
): Promise<void> {
  for (const limit of limits) {
    const { thresholds } = limit.budget;
    const threshold = thresholdReached(limit, thresholds);
    const before =
      charged === undefined
        ? null
        : thresholdReached({ ...limit, spent: limit.spent - charged }, thresholds);
    if (threshold === null || threshold === before || limit.spent === 0) continue;
    const budget = presentBudget(limit, await readNames(tx, [limit.budget]));
    await announce(tx, account, {
      type: 'budget.threshold',
      occasion: occasionOf(budget, threshold),
      message: budget.warning ?? '',
      budget,
      threshold,
    });
  }
}

/** A call was refused by this budget or, with none, by the balance. */
export function announceExhaustion(
  tx: Tx,
  account: Account,
  budget: Budget | null,
  message: string,
): Promise<void> {
  return announce(tx, account, {
    type: budget ? 'budget.exhausted' : 'credits.exhausted',
    occasion: budget ? occasionOf(budget, 'exhausted') : `balance:${account.funded}`,
    message,
    budget,
    threshold: null,
  });
}

/** A new month or a changed limit is a new occasion. */
function occasionOf({ id, month, limit }: Budget, level: number | 'exhausted'): string {
  return `budget:${id}:${month}:${limit}:${level}`;
}

async function announce(tx: Tx, account: Account, alert: Alert): Promise<void> {
  const { orgId, now } = account;
  const { type, occasion, ...details } = alert;
  const data: AlertData = {
    version: 1,
    org: await readOrgSlug(tx, orgId),
    balance: toCredits(account.balance),
    ...details,
  };
  const { count } = await tx.creditAlert.createMany({
    data: { orgId, occasion, type, data, createdAt: now },
    skipDuplicates: true,
  });
  if (count === 0) return;
  const projectId = data.budget?.scope === 'project' ? data.budget.subject_id : undefined;
  await publishEvent(tx, orgId, { type, timestamp: now, projectId, data });
}
