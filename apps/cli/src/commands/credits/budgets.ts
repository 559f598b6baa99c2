import { Budget, BudgetRemoval, type BudgetScope, CreditAlert } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { plain, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { budgetTable } from './budget-table.js';
import { showWarnings } from './budget-warnings.js';

export interface BudgetOptions {
  limit: number;
  warnAt?: number[];
}

export async function listBudgets(context: Context): Promise<CommandResult> {
  const budgets = await Server.connect(context).list(Budget, '/v1/budgets');
  context.out.say(
    budgets.length > 0
      ? budgetTable(budgets)
      : 'There is no budget. `rookery budget set org --limit CREDITS` sets one.',
  );
  return { ok: true, budgets };
}

export async function setBudget(
  context: Context,
  scope: BudgetScope,
  name: string | undefined,
  { limit, warnAt }: BudgetOptions,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const path = await pathOf(context, scope, name);
  const budget = await server.put(Budget, path, { limit, thresholds: warnAt });
  context.out.say(budgetTable([budget]));
  showWarnings(context, budget.warning === null ? [] : [budget.warning]);
  return { ok: true, budget };
}

export async function removeBudget(
  context: Context,
  scope: BudgetScope,
  name?: string,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const { removed } = await server.delete(BudgetRemoval, await pathOf(context, scope, name));
  context.out.say(removed ? 'The budget is removed.' : `The ${scope} has no budget.`);
  return { ok: true, removed };
}

export async function listAlerts(
  context: Context,
  { limit }: { limit: number },
): Promise<CommandResult> {
  const alerts = await Server.connect(context).list(CreditAlert, '/v1/credits/alerts', {}, limit);
  const rows = alerts.map((alert) => [alert.created_at, alert.type, plain(alert.data.message)]);
  context.out.say(
    rows.length > 0 ? table(['When', 'Type', 'Message'], rows) : 'There is no alert.',
  );
  return { ok: true, alerts };
}

async function pathOf(context: Context, scope: BudgetScope, name?: string): Promise<string> {
  if (scope === 'org') {
    // Whoever names something here means a narrower budget, and must not get the org's.
    if (name === undefined && context.options.project === undefined) return '/v1/budgets/org';
    const remedy = 'Leave it out, or use the scope project, member or token.';
    throw new CliError('usage', "The org's budget takes no name and no --project.", remedy);
  }
  if (name !== undefined) return route`/v1/${`${scope}s`}/${name}/budget`;
  if (scope === 'project') return (await requireHostedProject(context)).path('/budget');
  const how = scope === 'member' ? 'email address' : 'name';
  throw new CliError('usage', `Which ${scope}?`, `Write its ${how} or id after \`${scope}\`.`);
}
