import { Injectable } from '@nestjs/common';
import { type Idempotency, once, type Principal, ProjectsService } from '#identity';
import { Database, newestFirst, type Tx } from '#platform';
import {
  AppError,
  FixReview,
  type FixReviewQuery,
  type FixTask,
  type HostedComparison,
  type NewFixReview,
  type Page,
  type ReceiptComparison,
} from '#protocol';
import { applyLock, compareReceipts, pairChecks, type VerifiedReceipt, writeFixTask } from '#twin';
import { holdLocks, locksAnySpec } from '../locks/lock-rows.js';
import { presentReceipt } from '../read/present-receipt.js';
import { ReceiptsService } from '../read/receipts.service.js';
import { ReceiptReader, type StoredReceipt } from '../verify/receipt-reader.js';
import { decodeReport } from '../verify/stored-report.js';
import { findLatestReview, type Pair, presentReview, saveReview } from './review-rows.js';

/** From a failing receipt to a reviewed fix. */
@Injectable()
export class FixesService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly receipts: ReceiptsService,
    private readonly reader: ReceiptReader,
  ) {}

  async writeTask(caller: Principal, receiptId: string): Promise<FixTask> {
    const stored = await this.db.inTenant(caller.orgId, (tx) =>
      this.receipts.requireStored(tx, caller, receiptId),
    );
    const verified = withStoredLock(await this.reader.verify(stored), stored);
    return { markdown: writeFixTask(verified, decodeReport(stored.row.report).locked_grade) };
  }

  async compare(caller: Principal, ids: Pair<string>): Promise<HostedComparison> {
    const { pair, context } = await this.db.inTenant(caller.orgId, async (tx) => {
      const { before, after } = await this.requirePair(tx, caller, ids);
      const hasLocks = await locksAnySpec(tx, after.row.projectId);
      return {
        pair: { before, after },
        context: {
          before: presentReceipt(before.row, hasLocks),
          after: presentReceipt(after.row, hasLocks),
          review: await findLatestReview(tx, { before: before.row, after: after.row }),
        },
      };
    });
    const compared = compareHosted(await this.verifyBoth(pair), pair);
    const lockedChecks = pairChecks(
      decodeReport(pair.before.row.report).locked_grade,
      decodeReport(pair.after.row.report).locked_grade,
    );
    return { ...compared, ...context, locked_checks: lockedChecks };
  }

  async review(
    caller: Principal,
    afterId: string,
    body: NewFixReview,
    key: Idempotency,
  ): Promise<FixReview> {
    const ids = { before: body.before, after: afterId };
    const seen = await this.db.inTenant(caller.orgId, (tx) => this.requirePair(tx, caller, ids));
    assertDigests(seen, body);
    const own = body.decision === 'approved' ? await this.verifyBoth(seen) : null;

    return this.db.inTenant(caller.orgId, (tx) =>
      once(tx, caller, key, FixReview, async () => {
        // The bytes cannot have changed since they were read, but a lock can.
        await holdLocks(tx, seen.after.row.projectId);
        const pair = await this.requirePair(tx, caller, ids);
        if (own) assertAttributable(compareHosted(own, pair));
        return saveReview(tx, caller, { before: pair.before.row, after: pair.after.row }, body);
      }),
    );
  }

  listReviews(
    caller: Principal,
    projectId: string,
    query: FixReviewQuery,
  ): Promise<Page<FixReview>> {
    const { receipt, decision } = query;
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = newestFirst(query);
      const where = {
        projectId: project.id,
        decision,
        OR: receipt === undefined ? undefined : [{ beforeId: receipt }, { afterId: receipt }],
      };
      const rows = await tx.fixReview.findMany(paging.select(where));
      return paging.toPage(rows, presentReview);
    });
  }

  private async requirePair(
    tx: Tx,
    caller: Principal,
    ids: Pair<string>,
  ): Promise<Pair<StoredReceipt>> {
    const after = await this.receipts.requireStored(tx, caller, ids.after);
    const before = await this.receipts.requireStored(tx, caller, ids.before);
    if (before.row.projectId === after.row.projectId) return { before, after };
    throw new AppError('invalid_request', 'before: it is a receipt of another project.');
  }

  private async verifyBoth({ before, after }: Pair<StoredReceipt>): Promise<Pair<VerifiedReceipt>> {
    return { before: await this.reader.verify(before), after: await this.reader.verify(after) };
  }
}

function withStoredLock(own: VerifiedReceipt, { row }: StoredReceipt): VerifiedReceipt {
  if (row.verification !== 'pending') return applyLock(own, decodeReport(row.report).locked_grade);
  throw new AppError('receipt_pending', `The receipt ${row.id} has not been verified yet.`);
}

function compareHosted(own: Pair<VerifiedReceipt>, stored: Pair<StoredReceipt>): ReceiptComparison {
  return compareReceipts(
    withStoredLock(own.before, stored.before),
    withStoredLock(own.after, stored.after),
  );
}

function assertDigests({ before, after }: Pair<StoredReceipt>, body: NewFixReview): void {
  const isSeen =
    before.row.treeDigest === body.before_digest && after.row.treeDigest === body.after_digest;
  if (isSeen) return;
  throw new AppError('receipt_digest_mismatch', 'The digests are not those of these receipts.');
}

function assertAttributable({ attributable, confounders }: ReceiptComparison): void {
  if (attributable) return;
  const why = confounders.map(({ message }) => message).join(' ');
  throw new AppError('not_attributable', `This pair cannot be approved. ${why}`, {
    extensions: { confounders },
  });
}
