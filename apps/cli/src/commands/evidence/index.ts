import type { Command } from 'commander';
import { WORKSPACE_FOLDER } from '#formats';
import { type Invoke, lazily } from '../../context.js';
import { creditsOption } from '../credits/options.js';
import { timeoutOption, wholeNumber, withSecretOptions } from '../options.js';
import { listBranches, promoteBranch } from './branches.js';
import { listAgents, listProjects, listRuns } from './lists.js';
import { setProject } from './project-set.js';
import { pull } from './pull.js';
import { report } from './report.js';
import { runsSync } from './runs-sync.js';
import { status } from './status.js';
import { sync } from './sync.js';

export function addEvidenceCommands(program: Command, run: Invoke): void {
  withSecretOptions(program.command('sync'))
    .description("send the project's agents, features, scenarios and profiles")
    .option('--force', 'make this upload the head, whatever the head or the git branch')
    .action(run(sync));

  const runs = program.command('runs').description('send and list runs');
  withSecretOptions(runs.command('sync'))
    .description('send the runs that the server lacks')
    .argument('[folders...]', "run folders to send instead of the workspace's")
    .option('--include-test', 'send test-mode runs too')
    .option('--wait', 'wait until the runs are verified')
    .addOption(timeoutOption('how long to wait'))
    .action(run(runsSync));
  runs
    .command('list')
    .description("list the project's hosted runs, newest first")
    .option('--limit <count>', 'only the newest', wholeNumber)
    .action(run(listRuns));

  program
    .command('report')
    .description("show a run's recomputed totals, its failures by cause, and its findings")
    .argument('[run]', 'a local or hosted id (default: the latest local run)')
    .option('--revision <number>', 'an earlier revision', wholeNumber)
    .option('--all', 'list every group, result and finding')
    .option('--rca', 'have the model explain each group of failures')
    .option('--budget <credits>', 'the most that --rca may spend', creditsOption)
    .option('--retry', 'pay to ask again where a reply of the model was unusable')
    .addOption(timeoutOption('how long to wait for --rca'))
    .action(run(report));

  program
    .command('status')
    .description('compare the workspace with the server')
    .option('--include-test', 'count test-mode runs as owed')
    .action(run(status));

  program
    .command('pull')
    .description('restore a project, byte for byte')
    .argument('[dir]', `where to put ${WORKSPACE_FOLDER} (default: this workspace, else here)`)
    .option('--runs', 'restore its runs too')
    .option('--receipts', 'restore its receipts too, to .rookery/receipts')
    .option('--branch <name>', "a branch's definitions instead of the head's")
    .option('--force', 'overwrite local edits')
    .action(run(pull));

  const agent = program.command('agent').description('list agents, and choose the active one');
  agent.command('list').description("list the project's agents").action(run(listAgents));
  agent
    .command('use')
    .description('make one the active agent of this workspace')
    .argument('<id>')
    .action(run(lazily(() => import('./agent-use.js'), 'useAgent')));

  const branch = program
    .command('branch')
    .description('list and promote uploads that were kept as branches');
  branch.command('list').description("list the project's branches").action(run(listBranches));
  branch
    .command('promote')
    .description('make a branch the head')
    .argument('<name>', 'its name or id')
    .action(run(promoteBranch));

  const project = program.command('project').description('list and change projects');
  project.command('list').description("list the org's projects").action(run(listProjects));
  project
    .command('set')
    .description("change the project's settings")
    .option('--name <name>', 'its display name')
    .option(
      '--default-branch <name>',
      'the git branch whose syncs move the head; "" to go by what clients report',
    )
    .action(run(setProject));
}
