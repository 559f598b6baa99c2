import type { Command } from 'commander';
import { RECEIPT_FILE } from '#protocol';
import { type Invoke, lazily } from '../../context.js';
import { wholeNumber } from '../options.js';
import type { ReviewOptions } from './fixes.js';
import { DEFAULT_SEED, parseSeed, withSyncOptions, withWorldOptions } from './options.js';

const SYNC_WAIT_SECONDS = 60;
const RECEIPT = `a ${RECEIPT_FILE}, its folder, or a local or hosted id`;

export function addTwinCommands(program: Command, run: Invoke): void {
  const twin = program
    .command('twin')
    .description('record, verify and review what an application does to simulated services');
  addLocalCommands(twin, run);
  addHostedCommands(twin, run);
  addLockCommands(twin, run);
}

function addLocalCommands(twin: Command, run: Invoke): void {
  withWorldOptions(twin.command('run'))
    .description("run a world's command against its twins, and write a receipt (no sandbox)")
    .option('--scenario <name@version>', "default: the world's name or regression's id, @1")
    .option('--seed <number>', 'decides the ids of new records', parseSeed, DEFAULT_SEED)
    .action(run(lazily(() => import('./run.js'), 'twinRun')));
  withWorldOptions(twin.command('verify'))
    .description('grade a receipt again, and compare it with the files as they are now')
    .requiredOption('--file <receipt>', `a ${RECEIPT_FILE}, its folder or its local id`)
    .option('--scenario <name@version>', 'the scenario that the run must have used')
    .action(run(lazily(() => import('./verify.js'), 'twinVerify')));
  twin
    .command('compare')
    .description('say whether a change to the source, and nothing else, fixed a failure')
    .argument('<before>', RECEIPT)
    .argument('<after>', 'likewise; two hosted ids are compared by the server')
    .action(run(lazily(() => import('./fixes.js'), 'twinCompare')));
  twin
    .command('task')
    .description('write "Fix & retest": a coding task, in Markdown, from a failing receipt')
    .argument('<receipt>', RECEIPT)
    .action(run(lazily(() => import('./fixes.js'), 'twinTask')));
}

function addHostedCommands(twin: Command, run: Invoke): void {
  withSyncOptions(twin.command('sync'), SYNC_WAIT_SECONDS)
    .description('send the receipts that the server lacks, and show how it grades them')
    .argument('[receipts...]', 'instead of all in .rookery/receipts and .agenttwin/runs')
    .option('--wait', 'fail if verification does not end in time')
    .option('--no-wait', 'return as soon as they are stored')
    .action(run(lazily(() => import('./sync.js'), 'twinSync')));
  twin
    .command('list')
    .description("list the project's hosted receipts, newest first")
    .option('--limit <count>', 'only the newest', wholeNumber)
    .action(run(lazily(() => import('./lists.js'), 'listReceipts')));
  withSyncOptions(twin.command('report'))
    .description('show how the server grades a receipt, locked checks included')
    .argument('<receipt>', `${RECEIPT}; a file is synced first`)
    .action(run(lazily(() => import('./lists.js'), 'reportReceipt')));
  for (const [verb, decision] of [
    ['approve', 'approved'],
    ['reject', 'rejected'],
  ] as const) {
    withSyncOptions(twin.command(verb))
      .description(`${verb} a fix, on the receipts from before and after it`)
      .argument('<before>', `${RECEIPT}; a file is synced first`)
      .argument('<after>', 'likewise')
      .requiredOption('--note <text>', 'why')
      .action(
        run(async (context, before: string, after: string, options: ReviewOptions) =>
          (await import('./fixes.js')).reviewFix(context, decision, [before, after], options),
        ),
      );
  }
  twin
    .command('reviews')
    .description("list the project's approved and rejected fixes")
    .action(run(lazily(() => import('./fixes.js'), 'listReviews')));
}

function addLockCommands(twin: Command, run: Invoke): void {
  twin
    .command('lock')
    .description("make the server grade a world's receipts by these checks too")
    .argument('<file>', 'a world or regression file')
    .action(run(lazily(() => import('./locks.js'), 'lockSpec')));
  twin
    .command('unlock')
    .description('remove a locked spec')
    .argument('<name>', 'as `twin locks` shows it')
    .action(run(lazily(() => import('./locks.js'), 'unlockSpec')));
  twin
    .command('locks')
    .description("list the project's locked specs")
    .action(run(lazily(() => import('./locks.js'), 'listLocks')));
}
