import { formatCredits, LedgerEntry, type LedgerKind } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip } from '../../output/text.js';
import { Server } from '../../server/server.js';
import { projectFilter } from './project-filter.js';

export interface LedgerOptions {
  kind?: LedgerKind;
  invocation?: string;
  limit: number;
  all?: boolean;
}

export async function listLedger(
  context: Context,
  { kind, invocation, limit, all }: LedgerOptions,
): Promise<CommandResult> {
  const entries = await Server.connect(context).list(
    LedgerEntry,
    '/v1/credits/ledger',
    { kind, invocation, project: await projectFilter(context) },
    all ? Infinity : limit,
  );
  const rows = entries.map((entry) => ({
    '#': entry.number,
    When: entry.created_at,
    Kind: entry.kind,
    Credits: (entry.amount > 0 ? '+' : '') + formatCredits(entry.amount),
    Balance: formatCredits(entry.balance_after),
    Model: clip(entry.model ?? '', 30),
    Note: clip(entry.note ?? '', 60),
  }));
  context.out.list(rows, 'The ledger has no such entry.');
  return { ok: true, entries };
}
