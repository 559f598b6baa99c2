import { Injectable } from '@nestjs/common';
import { type Principal, ProjectsService } from '#identity';
import { containing, Database, isUuid, newestFirst, type Prisma, type Tx } from '#platform';
import {
  type HostedReceipt,
  notFound,
  type Page,
  type ReceiptDetail,
  type ReceiptQuery,
} from '#protocol';
import { locksAnySpec } from '../locks/lock-rows.js';
import { type StoredReceipt, withFile } from '../verify/receipt-reader.js';
import { expediteReceipt } from '../verify/verify-receipt.job.js';
import { presentDetail, presentReceipt, WITHOUT_REPORT } from './present-receipt.js';

@Injectable()
export class ReceiptsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
  ) {}

  list(caller: Principal, projectId: string, query: ReceiptQuery): Promise<Page<HostedReceipt>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const hasLocks = await locksAnySpec(tx, project.id);
      const paging = newestFirst(query);
      const where = { projectId: project.id, ...toFilter(query) };
      const rows = await tx.receipt.findMany({ ...paging.select(where), ...WITHOUT_REPORT });
      // A gate waits by asking for its one receipt.
      if (query.ids?.length === 1 && rows[0]) await expediteReceipt(tx, rows[0]);
      return paging.toPage(rows, (row) => presentReceipt(row, hasLocks));
    });
  }

  get(caller: Principal, receiptId: string): Promise<ReceiptDetail> {
    return this.db.inTenant(caller.orgId, (tx) => this.require(tx, caller, receiptId));
  }

  /** One receipt that the caller may see, in a transaction of the caller's tenant. */
  async require(tx: Tx, caller: Principal, receiptId: string): Promise<ReceiptDetail> {
    const stored = await this.requireStored(tx, caller, receiptId);
    await expediteReceipt(tx, stored.row);
    return presentDetail(stored, await locksAnySpec(tx, stored.row.projectId));
  }

  async requireStored(tx: Tx, caller: Principal, id: string): Promise<StoredReceipt> {
    const row = isUuid(id) ? await tx.receipt.findUnique({ where: { id } }) : null;
    if (!row) throw notFound('receipt');
    await this.projects.require(tx, caller, row.projectId);
    return withFile(tx, row);
  }
}

function toFilter(query: ReceiptQuery): Prisma.ReceiptWhereInput {
  const text = query.q === undefined ? undefined : containing(query.q);
  return {
    id: { in: query.ids },
    localId: query.local_id,
    scenario: query.scenario,
    world: query.world,
    result: query.result,
    verification: query.verification,
    OR: text && [{ localId: text }, { scenario: text }, { world: text }],
    AND: (['branch', 'commit'] as const).flatMap((field) =>
      query[field] === undefined ? [] : { git: { path: [field], equals: query[field] } },
    ),
  };
}
