import type { Command } from 'commander';
import { Purge, Purged, type PurgeReach, Run } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { clip, count, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { findRun } from '../find-run.js';
import { wholeNumber } from '../options.js';

interface Options {
  run?: string;
  revision?: number;
  tree?: string;
  reason: string;
  yes?: boolean;
  force?: boolean;
}

export function addPurgeCommands(program: Command, run: Invoke): void {
  const purge = program.command('purge').description('take a leaked file out of a project');
  purge
    .command('file')
    .description("erase a file's content from every run, version and receipt, for good")
    .argument('<path>', "from the run's folder, or the top of the tree")
    .option('--run <run>', 'a run that has it')
    .option('--revision <n>', 'with --run; default: the latest', wholeNumber)
    .option('--tree <digest>', 'or any tree that has it, such as a version or a receipt')
    .requiredOption('--reason <text>', 'for the audit log; never the secret itself')
    .option('--yes', 'do it; without this, only say what it would reach')
    .option('--force', 'even if it reaches a baseline, or other files')
    .action(run(purgeFile));
  purge.command('list').description("list the project's purged files").action(run(listPurges));
}

async function purgeFile(context: Context, path: string, options: Options): Promise<CommandResult> {
  const server = Server.connect(context);
  const { projectId, tree } = await findTree(context, server, options);
  const { reason, yes = false, force } = options;
  const purged = await server.post(Purged, route`/v1/projects/${projectId}/purges`, {
    tree,
    path,
    reason,
    force,
    dry_run: !yes,
  });
  context.out.say(
    plain(`${yes ? 'Purged' : 'This would purge'} ${path}: ${describe(purged.reach)}.`),
  );
  if (yes) {
    context.out.say('Revoke what leaked. `rookery purge list` shows when its packs are gone.');
    return { ok: true, ...purged };
  }
  const remedy = 'Run it again with --yes.';
  context.out.say(`None of those will pass the gate again. ${remedy}`);
  return { ok: false, code: 'not_confirmed', error: 'Nothing was purged.', remedy, ...purged };
}

async function findTree(
  context: Context,
  server: Server,
  { run: id, revision, tree }: Options,
): Promise<{ projectId: string; tree: string }> {
  if ((id === undefined) === (tree === undefined)) {
    throw new CliError('invalid_request', 'Say where the file is.', 'Give either --run or --tree.');
  }
  if (tree !== undefined) return { projectId: (await requireHostedProject(context)).info.id, tree };
  const latest = await findRun(context, server, id);
  const run = await server.get(Run, route`/v1/runs/${latest.id}`, { revision });
  return { projectId: run.project_id, tree: run.tree };
}

function describe({ runs, receipts, versions, other_files, baselines }: PurgeReach): string {
  const parts = [count(runs, 'run'), count(receipts, 'receipt'), count(versions, 'version')];
  if (baselines.length > 0) parts.push(count(baselines.length, 'baseline'));
  if (other_files > 0) parts.push(`${count(other_files, 'other file')} with a chunk of it`);
  return parts.join(', ');
}

async function listPurges(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const purges = await project.server.list(Purge, project.path('/purges'));
  const rows = purges.map(({ path, purged_by, purged_at, erased_at, reason }) => ({
    File: plain(path),
    By: plain(purged_by.name),
    Purged: purged_at,
    'Packs gone': erased_at ?? 'not yet',
    Reason: clip(reason, 60),
  }));
  context.out.list(rows, 'No file has been purged.');
  return { ok: true, purges };
}
