import { Command } from 'commander';
import { VERSION } from '#platform';
import { addHelp } from '../../cli/src/help/help.js';
import { refuseRepeatedFlags } from '../../cli/src/help/repeated-flags.js';
import { addBackupCommands } from './commands/backup.js';
import { bootstrap } from './commands/bootstrap.js';
import { addCheckCommand } from './commands/check.js';
import { addCreditCommands } from './commands/credits.js';
import { addJobCommands } from './commands/jobs.js';
import { addKeyCommands } from './commands/keys.js';
import { runMigrations } from './commands/migrate.js';
import { addOrgCommands } from './commands/orgs.js';
import { addSignInCommands } from './commands/sign-in.js';
import { addStorageCommands } from './commands/storage.js';
import { up } from './commands/up.js';
import { HELP_GROUPS } from './help-groups.js';

export function createProgram(): Command {
  const program = new Command('rookery-server')
    .description('Runs and operates a Rookery server')
    .version(VERSION);

  program
    .command('up')
    .description('run everything on this machine: Postgres, Valkey, Garage, API and worker')
    .option('--demo', 'also run the examples into a project named demo')
    .action(up);

  program
    .command('api')
    .description('run the API on DATABASE_URL, REDIS_URL and S3_*')
    .action(async () => {
      await import('../../api/src/main.js');
    });

  program
    .command('worker')
    .description('run a worker on DATABASE_URL, REDIS_URL and S3_*')
    .action(async () => {
      await import('../../worker/src/main.js');
    });

  program
    .command('migrate')
    .description('bring the database at DATABASE_URL up to date')
    .action(runMigrations);

  program
    .command('bootstrap')
    .description('make an org and its owner if they are absent, and print a new token')
    .requiredOption('--org <slug>', "the org's short name")
    .requiredOption('--email <address>', "its owner's address")
    .option('--json', 'print one line of JSON')
    .action(bootstrap);

  addOrgCommands(program);
  addSignInCommands(program);
  addCreditCommands(program);
  addKeyCommands(program);
  addJobCommands(program);
  addBackupCommands(program);
  addCheckCommand(program);
  addStorageCommands(program);
  addHelp(program, HELP_GROUPS);
  refuseRepeatedFlags(program);
  return program;
}
