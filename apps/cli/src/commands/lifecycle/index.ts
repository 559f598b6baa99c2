import type { Command } from 'commander';
import type { Invoke } from '../../context.js';
import { addDeleteCommands } from './delete.js';
import { exportAll } from './export.js';
import { addPurgeCommands } from './purge.js';
import { addRestoreCommands } from './restore.js';
import { addRetentionCommands } from './retention.js';
import { addStorageCommands } from './storage.js';

export function addLifecycleCommands(program: Command, run: Invoke): void {
  program
    .command('export')
    .description('write every project, or the one of --project, as plain workspaces')
    .argument('<dir>', 'a new or empty folder')
    .action(run(exportAll));
  addRetentionCommands(program, run);
  addStorageCommands(program, run);
  addDeleteCommands(program, run);
  addRestoreCommands(program, run);
  addPurgeCommands(program, run);
}
