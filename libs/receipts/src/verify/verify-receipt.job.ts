import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  addAllToOutbox,
  Config,
  Database,
  expediteJobs,
  type Job,
  JobHandler,
  type Prisma,
  type Rows,
  type Tx,
} from '#platform';
import { Id } from '#protocol';
import { holdLocks, listLocksFor, type StoredLock } from '../locks/lock-rows.js';
import { type GradeColumns, toColumns } from './grade-receipt.js';
import { GradingThreads } from './grading-threads.js';
import { purgedReceipt, ReceiptReader, withFile } from './receipt-reader.js';

const VERIFY_RECEIPT = 'receipt.verify';
const REGRADE_RECEIPT = 'receipt.regrade';
const Payload = z.object({ receiptId: Id });

export async function queueVerification(
  tx: Tx,
  orgId: string,
  receipts: readonly { id: string }[],
): Promise<void> {
  const payloads = receipts.map(({ id }) => ({ receiptId: id }));
  await addAllToOutbox(tx, { orgId, topic: VERIFY_RECEIPT }, payloads);
}

/** Puts it before the rest of its org's receipts, if it is still to be verified. */
export async function expediteReceipt(
  tx: Tx,
  { id, verification }: Pick<Rows.Receipt, 'id' | 'verification'>,
): Promise<void> {
  if (verification !== 'pending') return;
  await expediteJobs(tx, [VERIFY_RECEIPT, REGRADE_RECEIPT], [{ receiptId: id }]);
}

/** They are pending from this commit on, so no old pass is seen. */
export async function verifyReceiptsAgain(
  tx: Tx,
  orgId: string,
  where: Prisma.ReceiptWhereInput,
): Promise<void> {
  const receipts = await tx.receipt.updateManyAndReturn({
    where: { AND: where, verification: { not: 'pending' } },
    data: { verification: 'pending', verifiedAt: null, result: null, report: null, locked: false },
    select: { id: true },
  });
  await queueVerification(tx, orgId, receipts);
}

export function verifyReceiptOfTreeAgain(tx: Tx, tree: Rows.Tree): Promise<void> {
  return verifyReceiptsAgain(tx, tree.orgId, { treeId: tree.id });
}

/**
 * For receipts whose file was purged. They are never set to pending, since a job that has already
 * read the bytes could then still write its report.
 */
export async function forgetReceipts(tx: Tx, ids: string[]): Promise<void> {
  const read = { scenario: null, world: null, specDigest: null, sourceDigest: null, seed: null };
  await tx.receipt.updateMany({
    where: { id: { in: ids } },
    data: { ...toColumns(purgedReceipt(), null), ...read, claimedResult: null, startedAt: null },
  });
}

@Injectable()
export class VerifyReceiptJob extends JobHandler {
  readonly topic: string = VERIFY_RECEIPT;
  readonly concurrency = 3;
  override readonly kind = 'verification';

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly reader: ReceiptReader,
    private readonly threads: GradingThreads,
  ) {
    super();
  }

  async handle({ orgId, payload, signal }: Job): Promise<void> {
    const where = { id: Payload.parse(payload).receiptId, verification: 'pending' as const };
    const stored = await this.db.inTenant(orgId, async (tx) => {
      const row = await tx.receipt.findFirst({ where });
      return row && withFile(tx, row);
    });
    if (!stored) return;

    const read = await this.reader.read(stored);
    const { projectId } = stored.row;
    const { limits } = this.config;
    // Only a receipt that has been read says which locks apply, and they may change meanwhile.
    // So it is graded again until it was graded under the locks that stand when it is saved.
    for (let locks: StoredLock[] | null = []; locks !== null;) {
      const used: StoredLock[] = locks;
      const data: GradeColumns =
        read instanceof Uint8Array
          ? await this.threads.grade({ bytes: read, limits, locks }, signal)
          : toColumns(read, null);
      locks = await this.db.inTenant(orgId, async (tx) => {
        await holdLocks(tx, projectId);
        const standing = await listLocksFor(tx, projectId, data);
        if (!isDeepStrictEqual(standing, used)) return standing;
        await tx.receipt.updateMany({ where, data });
        return null;
      });
    }
  }
}

/** Queued by a migration. Workers of the earlier release still run then, and must not take these. */
@Injectable()
export class RegradeReceiptJob extends VerifyReceiptJob {
  override readonly topic = REGRADE_RECEIPT;
}
