import type { Command } from 'commander';
import { batches, MAX_RESTORED_AT_ONCE, Restored, Tombstone } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { count, plain, table } from '../../output/text.js';
import type { HostedProject } from '../../server/hosted-project.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { wholeNumber } from '../options.js';

const SEE_LIST = '`rookery restore list` shows what was deleted, with its hosted id.';

export function addRestoreCommands(program: Command, run: Invoke): void {
  const restore = program
    .command('restore')
    .description('let deleted or expired evidence be uploaded again');
  restore
    .command('list')
    .description("list the project's deleted runs and receipts, newest first")
    .option('--limit <count>', 'the most to list', wholeNumber, 50)
    .action(run(list));
  for (const kind of Tombstone.shape.kind.options) {
    restore
      .command(kind)
      .description(`let the next sync upload a deleted ${kind}`)
      .argument(`<${kind}>`, 'its local or hosted id')
      .action(run((context, name: string) => restoreOne(context, kind, name)));
  }
  restore
    .command('agent')
    .description('let the next sync upload every deleted run of an agent')
    .argument('<agent>', 'its local id')
    .action(run(restoreAgent));
}

async function list(context: Context, { limit }: { limit: number }): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const deleted = await project.server.list(Tombstone, project.path('/deleted'), {}, limit);
  const rows = deleted.map(({ kind, local_id, agent, cause, deleted_at, id }) =>
    [kind, local_id, agent ?? '', cause, deleted_at, id].map(plain),
  );
  context.out.say(
    rows.length === 0
      ? 'Nothing is deleted.'
      : table(['Kind', 'Local id', 'Agent', 'Cause', 'When', 'Hosted id'], rows),
  );
  return { ok: true, deleted };
}

async function restoreOne(
  context: Context,
  kind: Tombstone['kind'],
  name: string,
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const named = await project.server.list(Tombstone, project.path('/deleted'), { name });
  const found = named.filter((one) => one.kind === kind);
  if (found.length === 0) {
    throw new CliError('not_found', `No deleted ${kind} has the id ${name}.`, SEE_LIST);
  }
  if (found.length > 1) {
    throw new CliError(`pick_${kind}`, `More than one deleted ${kind} has that id.`, SEE_LIST);
  }
  return restoreAll(context, project, kind, found);
}

async function restoreAgent(context: Context, agent: string): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const found = await project.server.list(Tombstone, project.path('/deleted'), { agent });
  if (found.length === 0) {
    throw new CliError('not_found', `No run of ${agent} is deleted.`, SEE_LIST);
  }
  return restoreAll(context, project, 'run', found);
}

async function restoreAll(
  { out }: Context,
  project: HostedProject,
  kind: Tombstone['kind'],
  restored: Tombstone[],
): Promise<CommandResult> {
  for (const batch of batches(restored, { maxItems: MAX_RESTORED_AT_ONCE })) {
    const ids = batch.map(({ id }) => id);
    await project.server.post(Restored, project.path('/deleted/restore'), { ids });
  }
  const command = kind === 'run' ? 'rookery runs sync' : 'rookery twin sync';
  out.say(
    `${count(restored.length, kind)} can be uploaded again. The server has no copy, so run \`${command}\` where there is one.`,
  );
  return { ok: true, restored };
}
