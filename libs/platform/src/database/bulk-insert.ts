import { batches, MIB } from '#protocol';
import type { Tx } from './database.js';
import { Prisma } from './generated/client.js';

type BulkTable = 'tree_files' | 'definitions' | 'results' | 'findings' | 'search_texts';

/**
 * Inserts rows keyed by column name, several times faster than `createMany`. Every column must be
 * given, since defaults do not apply.
 */
export async function bulkInsert(tx: Tx, table: BulkTable, rows: readonly object[]): Promise<void> {
  const name = Prisma.raw(table);
  const encoded = rows.map((row) => JSON.stringify(row));
  for (const batch of batches(encoded, { maxWeight: 4 * MIB, weigh: (row) => row.length })) {
    const json = `[${batch.join()}]`;
    await tx.$executeRaw`INSERT INTO ${name} SELECT * FROM jsonb_populate_recordset(NULL::${name}, ${json}::jsonb)`;
  }
}
