import { Injectable } from '@nestjs/common';
import {
  can,
  describeChanges,
  type Principal,
  ProjectsService,
  readNames,
  recordAudit,
} from '#identity';
import { Database, pageBy, type Prisma, type Rows, type Tx } from '#platform';
import {
  type Budget,
  type BudgetQuery,
  type BudgetRemoval,
  type BudgetSettings,
  DEFAULT_THRESHOLDS,
  Id,
  type Page,
  toCredits,
  toMicro,
} from '#protocol';
import { announceThresholds } from '../alerts/announce.js';
import { monthOf } from '../calendar.js';
import { Ledger } from '../ledger/ledger.js';
import { spenderOf, subjectsOf } from '../ledger/spend-totals.js';
import { withTotals } from './budget-limits.js';
import { requireSubject, type SubjectName } from './find-subject.js';
import { presentBudgets } from './present-budget.js';

@Injectable()
export class BudgetsService {
  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly projects: ProjectsService,
  ) {}

  list(caller: Principal, query: BudgetQuery): Promise<Page<Budget>> {
    const { orgId } = caller;
    const paging = pageBy(query, 'id', 'asc', Id);
    return this.db.inTenant(orgId, async (tx) => {
      const { now } = await this.ledger.open(tx, orgId);
      const where = { orgId, scope: query.scope, ...(await this.visible(tx, caller)) };
      const rows = await tx.budget.findMany(paging.select(where));
      const budgets = await presentBudgets(tx, await withTotals(tx, orgId, rows, monthOf(now)));
      return paging.toPage(budgets, (budget) => budget);
    });
  }

  /** Holds the account's lock, so that no reservation is made under the old limit afterwards. */
  set(caller: Principal, name: SubjectName, settings: BudgetSettings): Promise<Budget> {
    const { orgId } = caller;
    const changes = {
      monthlyLimit: toMicro(settings.limit),
      thresholds: settings.thresholds && [...new Set(settings.thresholds)].sort((a, b) => a - b),
    };
    return this.db.inTenant(orgId, async (tx) => {
      const subject = await requireSubject(tx, this.projects, caller, name);
      const account = await this.ledger.lock(tx, orgId);
      const before = await tx.budget.findFirst({ where: { orgId, ...subject } });
      const thresholds = changes.thresholds ?? DEFAULT_THRESHOLDS;
      const after = before
        ? await tx.budget.update({ where: { id: before.id }, data: changes })
        : await tx.budget.create({ data: { orgId, ...subject, ...changes, thresholds } });
      await audit(
        tx,
        caller,
        'budget.set',
        after,
        describeChanges(termsOf(before), termsOf(after)),
      );

      const limits = await withTotals(tx, orgId, [after], monthOf(account.now));
      await announceThresholds(tx, account, limits);
      const [budget] = await presentBudgets(tx, limits);
      if (!budget) throw new Error('The budget was not stored.');
      return budget;
    });
  }

  remove(caller: Principal, name: SubjectName): Promise<BudgetRemoval> {
    const { orgId } = caller;
    return this.db.inTenant(orgId, async (tx) => {
      const subject = await requireSubject(tx, this.projects, caller, name);
      await this.ledger.lock(tx, orgId);
      const budget = await tx.budget.findFirst({ where: { orgId, ...subject } });
      if (!budget) return { removed: false };
      await tx.budget.delete({ where: { id: budget.id } });
      await audit(tx, caller, 'budget.remove', budget, termsOf(budget));
      return { removed: true };
    });
  }

  /** Other people's and other tokens' budgets are for those who manage them. */
  private async visible(tx: Tx, caller: Principal): Promise<Prisma.BudgetWhereInput> {
    const projectIds = await this.projects.visibleIds(tx, caller);
    const ofProjects = { projectId: projectIds ? { in: projectIds } : { not: null } };
    const others = can(caller, 'credits:manage')
      ? [{ projectId: null }]
      : subjectsOf(spenderOf(caller, null));
    return { OR: [ofProjects, ...others] };
  }
}

function termsOf(budget: Rows.Budget | null): Record<string, string | number> {
  if (!budget) return {};
  return { limit: toCredits(Number(budget.monthlyLimit)), thresholds: budget.thresholds.join() };
}

/** A repeat that changed nothing leaves no event. */
async function audit(
  tx: Tx,
  caller: Principal,
  action: 'budget.set' | 'budget.remove',
  budget: Rows.Budget,
  details: Prisma.InputJsonObject,
): Promise<void> {
  if (Object.keys(details).length === 0) return;
  const { scope: type, subjectId: id, projectId } = budget;
  const name = (await readNames(tx, [budget])).get(id);
  await recordAudit(tx, caller, { action, target: { type, id, name }, projectId, details });
}
