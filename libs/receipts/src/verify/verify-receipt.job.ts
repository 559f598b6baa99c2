import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  addAllToOutbox,
  Database,
  expediteJobs,
  type Job,
  JobHandler,
  type Prisma,
  type Rows,
  type Tx,
} from '#platform';
import { Id } from '#protocol';
import { applyLock, gradeByLock, listFailingChecks, type VerifiedReceipt } from '#twin';
import { findLockFor, holdLocks, type Lock } from '../locks/lock-rows.js';
import { purgedReceipt, ReceiptReader, withFile } from './receipt-reader.js';
import { encodeReport } from './stored-report.js';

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
    private readonly db: Database,
    private readonly reader: ReceiptReader,
  ) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<void> {
    const where = { id: Payload.parse(payload).receiptId, verification: 'pending' as const };
    const stored = await this.db.inTenant(orgId, async (tx) => {
      const row = await tx.receipt.findFirst({ where });
      return row && withFile(tx, row);
    });
    if (!stored) return;

    const verified = await this.reader.verify(stored);
    const { projectId } = stored.row;
    await this.db.inTenant(orgId, async (tx) => {
      await holdLocks(tx, projectId);
      const lock = verified.content && (await findLockFor(tx, projectId, verified.content));
      await tx.receipt.updateMany({ where, data: toColumns(verified, lock) });
    });
  }
}

/** Queued by a migration. Workers of the earlier release still run then, and must not take these. */
@Injectable()
export class RegradeReceiptJob extends VerifyReceiptJob {
  override readonly topic = REGRADE_RECEIPT;
}

function toColumns(own: VerifiedReceipt, lock: Lock | null): Prisma.ReceiptUpdateManyMutationInput {
  const { content } = own;
  const lockedGrade = lock && content && gradeByLock(lock.spec.world, content);
  const { verification, result, reasons, findings } = applyLock(own, lockedGrade);
  return {
    verification,
    result,
    verifiedAt: new Date(),
    locked: lock !== null,
    ...(content && {
      claimedResult: content.receipt.grade.result,
      scenario: content.receipt.scenario,
      world: content.spec.world.name,
      specDigest: content.spec.digest,
      sourceDigest: content.receipt.source.digest,
      seed: content.receipt.seed,
      startedAt: new Date(content.receipt.started_at),
    }),
    report: encodeReport({
      reasons,
      findings,
      failing_checks: listFailingChecks(content?.grade, lockedGrade),
      grade: content?.grade ?? null,
      locked_grade: lockedGrade,
      locked_spec: lock && { id: lock.id, name: lock.name, spec_digest: lock.spec.digest },
      recorded_git: content?.receipt.git ?? null,
    }),
  };
}
