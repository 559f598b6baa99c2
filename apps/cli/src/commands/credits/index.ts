import { Argument, type Command, Option } from 'commander';
import { BudgetScope, LedgerKind, WebhookEventType, WebhookFormat } from '#protocol';
import type { Invoke } from '../../context.js';
import { wholeNumber } from '../options.js';
import { listAlerts, listBudgets, removeBudget, setBudget } from './budgets.js';
import { listLedger } from './ledger.js';
import { creditsOption, listOption, nameOption, thresholdsOption } from './options.js';
import { plan } from './plan.js';
import { usage } from './usage.js';
import * as webhooks from './webhooks.js';

const DEFAULT_LIST_LENGTH = 50;

export function addCreditCommands(program: Command, run: Invoke): void {
  program
    .command('plan')
    .description('show the balance, your budgets, and what judging the rest would cost')
    .action(run(plan));

  program
    .command('usage')
    .description("show what the org's model calls cost")
    .option('--by <list>', 'any of day, project, member, token, model, purpose (default: day)')
    .option('--from <date>', 'the first day, in UTC (default: the first of the month)')
    .option('--to <date>', 'the last day (default: today)')
    .option('--member <email>', 'only this member')
    .option('--token <name>', 'only this token or CI trust', nameOption)
    .option('--model <name>', 'only this model')
    .option('--csv [file]', 'write CSV to this file, or to standard output')
    .action(run(usage));

  withLimit(program.command('ledger'))
    .description("list the entries of the org's credit ledger, newest first")
    .option('--all', 'every entry')
    .addOption(new Option('--kind <kind>', 'only this kind').choices(LedgerKind.options))
    .option('--invocation <id>', 'only those of one judge job')
    .action(run(listLedger));

  addBudgetCommands(program.command('budget').description('limit monthly spending'), run);
  addWebhookCommands(program.command('webhook').description('have alerts sent to a URL'), run);
}

function addBudgetCommands(budget: Command, run: Invoke): void {
  const withSubject = (name: string): Command =>
    budget
      .command(name)
      .addArgument(new Argument('<scope>', 'whose budget').choices(BudgetScope.options))
      .argument(
        '[name]',
        "a project (default: this one), a member's email, a token or CI trust",
        nameOption,
      );

  budget
    .command('list')
    .description("list the budgets, with this month's spending")
    .action(run(listBudgets));
  withSubject('set')
    .description('set a monthly budget')
    .requiredOption('--limit <credits>', 'the most to spend in a calendar month', creditsOption)
    .option('--warn-at <percentages>', 'such as 50,80, or none (at first: 80)', thresholdsOption)
    .action(run(setBudget));
  withSubject('remove').description('remove a budget').action(run(removeBudget));
  withLimit(budget.command('alerts'))
    .description('list thresholds reached and calls refused, newest first')
    .action(run(listAlerts));
}

function addWebhookCommands(webhook: Command, run: Invoke): void {
  webhook.command('list').description("list the org's webhooks").action(run(webhooks.listWebhooks));
  webhook
    .command('add <url>')
    .description('add a webhook, and print its signing secret')
    .option('--events <list>', `any of ${WebhookEventType.options.join(', ')}`, listOption)
    .addOption(
      new Option('--format <format>', 'signed JSON, or a Slack message').choices(
        WebhookFormat.options,
      ),
    )
    .option('--projects <list>', 'only these (default: all that are not restricted)', listOption)
    .action(run(webhooks.addWebhook));
  webhook
    .command('test <id>')
    .description('send a test event, and say whether it arrived')
    .action(run(webhooks.testWebhook));
  withLimit(webhook.command('deliveries <id>'))
    .description('list what was sent, newest first')
    .action(run(webhooks.listDeliveries));
  webhook
    .command('retry <id> <delivery>')
    .description('try a delivery again now')
    .action(run(webhooks.retryDelivery));
  webhook
    .command('rotate <id>')
    .description('replace the signing secret')
    .action(run(webhooks.rotateSecret));
  webhook
    .command('remove <id>')
    .description('remove a webhook')
    .action(run(webhooks.removeWebhook));
}

function withLimit(command: Command): Command {
  return command.option('--limit <count>', 'how many to list', wholeNumber, DEFAULT_LIST_LENGTH);
}
