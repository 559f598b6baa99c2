import { type Command, InvalidArgumentError } from 'commander';
import { MAX_RETENTION_DAYS, Retention } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { count } from '../../output/text.js';
import { requireHostedProject } from '../choose-hosted-project.js';

const FOR_EVER = 'forever';

type Period = number | typeof FOR_EVER;

export function addRetentionCommands(program: Command, run: Invoke): void {
  const retention = program
    .command('retention')
    .description("how long the project's runs and receipts are kept");
  retention
    .command('show', { isDefault: true })
    .description('show it, and what is past it')
    .action(run(show));
  retention
    .command('set')
    .description('have unpinned runs and receipts deleted this many days after their upload')
    .argument('<days>', `a number, or ${FOR_EVER}`, readPeriod)
    .option('--dry-run', 'only say what would expire')
    .action(run(set));
}

function readPeriod(text: string): Period {
  if (text === FOR_EVER) return text;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_RETENTION_DAYS) return Number(text);
  throw new InvalidArgumentError(`It must be 1 to ${MAX_RETENTION_DAYS} days, or ${FOR_EVER}.`);
}

async function show(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  return report(context, await project.server.get(Retention, project.path('/retention')), 'are');
}

async function set(context: Context, period: Period, { dryRun = false }): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const retention = await project.server.put(Retention, project.path('/retention'), {
    days: period === FOR_EVER ? null : period,
    dry_run: dryRun,
  });
  return report(context, retention, dryRun ? 'would be' : 'are');
}

function report({ out }: Context, retention: Retention, verb: string): CommandResult {
  const { days, expired, spared } = retention;
  const list = ({ runs, receipts }: Retention['expired']): string =>
    `${count(runs, 'run')}, ${count(receipts, 'receipt')}`;
  out.say(`Runs and receipts ${verb} kept for ${days === null ? 'ever' : count(days, 'day')}.`);
  if (days !== null) out.say(`Past that: ${list(expired)}. Spared by a pin: ${list(spared)}.`);
  if (retention.spares_gated) {
    out.say('Evidence with a gate decision is spared, until the retention is set again.');
  }
  return { ok: true, retention };
}
