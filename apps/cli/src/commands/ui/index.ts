import { type Command, InvalidArgumentError } from 'commander';
import type { Invoke } from '../../context.js';
import { openHosted } from './open-hosted.js';

interface UiOptions {
  local?: boolean;
  port?: number;
  /** False with `--no-open`. */
  open: boolean;
}

export function addUiCommands(program: Command, run: Invoke): void {
  program
    .command('ui')
    .description('open the hosted pages, or with --local read this workspace in a browser')
    .argument('[run]', 'a run to start at')
    .option('--local', 'serve the workspace read-only on this machine, with no server or login')
    .option('--port <number>', 'with --local: the port (default: any free one)', portNumber)
    .option('--no-open', 'only print the address')
    .action(
      run(async (context, runId: string | undefined, { local, ...options }: UiOptions) => {
        if (!local) return openHosted(context, runId, options);
        const { openLocal } = await import('./open-local.js');
        return openLocal(context, runId, options);
      }),
    );
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}
