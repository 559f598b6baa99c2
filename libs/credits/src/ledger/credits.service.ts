import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Principal, ProjectsService } from '#identity';
import { Database, newestFirst, readCursor, type Rows, rowsToFetch, toPage } from '#platform';
import {
  AlertData,
  AlertType,
  type CreditAlert,
  type CreditsQuery,
  type CreditSummary,
  type LedgerEntry,
  type LedgerQuery,
  type Page,
  type PageQuery,
  toCredits,
} from '#protocol';
import { projectsToShow } from '../projects-to-show.js';
import { Ledger } from './ledger.js';
import { spenderOf } from './spend-totals.js';
import { readSummary } from './summary.js';

@Injectable()
export class CreditsService {
  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly projects: ProjectsService,
  ) {}

  summary(caller: Principal, { project }: CreditsQuery): Promise<CreditSummary> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const found = project === undefined ? null : await this.projects.require(tx, caller, project);
      const account = await this.ledger.open(tx, caller.orgId);
      return readSummary(tx, account, spenderOf(caller, found?.id ?? null));
    });
  }

  entries(caller: Principal, query: LedgerQuery): Promise<Page<LedgerEntry>> {
    const { orgId } = caller;
    const before = readCursor(query, z.int());
    return this.db.inTenant(orgId, async (tx) => {
      await this.ledger.open(tx, orgId);
      const projectIds = await projectsToShow(tx, this.projects, caller, query.project);
      const ofNoProject = query.project === undefined ? [{ projectId: null }] : [];
      const rows = await tx.creditEntry.findMany({
        where: {
          orgId,
          number: { lt: before },
          kind: query.kind,
          invocationId: query.invocation,
          OR: projectIds ? [{ projectId: { in: projectIds } }, ...ofNoProject] : undefined,
        },
        orderBy: { number: 'desc' },
        take: rowsToFetch(query),
      });
      return toPage(rows, query, (row) => Number(row.number), presentEntry);
    });
  }

  async alerts({ orgId }: Principal, query: PageQuery): Promise<Page<CreditAlert>> {
    const paging = newestFirst(query);
    const rows = await this.db.inTenant(orgId, (tx) =>
      tx.creditAlert.findMany(paging.select({ orgId })),
    );
    return paging.toPage(rows, presentAlert);
  }
}

function presentEntry(entry: Rows.CreditEntry): LedgerEntry {
  return {
    number: Number(entry.number),
    kind: entry.kind,
    amount: toCredits(Number(entry.amount)),
    amount_micro: Number(entry.amount),
    balance_after: toCredits(Number(entry.balanceAfter)),
    key: entry.key,
    note: entry.note,
    project_id: entry.projectId,
    member_id: entry.memberId,
    token_id: entry.tokenId,
    invocation_id: entry.invocationId,
    model: entry.model,
    created_at: entry.createdAt.toISOString(),
  };
}

function presentAlert({ id, type, data, createdAt }: Rows.CreditAlert): CreditAlert {
  return {
    id,
    type: AlertType.parse(type),
    data: AlertData.parse(data),
    created_at: createdAt.toISOString(),
  };
}
