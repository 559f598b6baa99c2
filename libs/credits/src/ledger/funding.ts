import { operatorIn, recordAudit } from '#identity';
import type { Tx } from '#platform';
import { formatMicro, MAX_CREDITS, toCredits, toMicro } from '#protocol';
import { type Account, post } from './account.js';

export interface Funding {
  kind: 'grant' | 'adjust';
  /** In micro-credits. Only an adjustment may be negative. */
  amount: number;
  note?: string;
  /** A repeat with the same key changes nothing. */
  key?: string;
}

/** The operator's change to a locked account. False if its key shows that it was made before. */
export async function fund(tx: Tx, account: Account, funding: Funding): Promise<boolean> {
  const { orgId, balance, reserved } = account;
  const { kind, amount, key, note } = funding;
  const earlier =
    key === undefined ? null : await tx.creditEntry.findFirst({ where: { orgId, kind, key } });
  if (earlier) {
    if (Number(earlier.amount) === amount) return false;
    throw new Error(
      `This key was used for ${formatMicro(Number(earlier.amount))} credits. Choose another.`,
    );
  }
  if (balance + amount < 0) {
    const held = reserved > 0 ? ` Calls under way hold another ${formatMicro(reserved)}.` : '';
    throw new Error(
      `The balance is ${formatMicro(balance)} credits, and cannot go below 0.${held}`,
    );
  }
  if (balance + reserved + amount > toMicro(MAX_CREDITS)) {
    throw new Error(`An org can hold at most ${MAX_CREDITS} credits.`);
  }
  await post(tx, account, [funding]);
  await recordAudit(tx, operatorIn(orgId), {
    action: `credits.${kind}`,
    target: { type: 'org', id: orgId },
    details: { amount: toCredits(amount), note: note ?? null, entry: account.lastEntry },
  });
  return true;
}
