import { CommanderError } from 'commander';
import { errorCodeOf } from '#protocol/node';
import { EXIT, toCliError } from './cli-error.js';
import type { GlobalOptions } from './context.js';
import { Output } from './output/output.js';
import { createProgram, listEntities } from './program.js';

// Read before parsing, so that a usage error is reported as JSON too.
const json = process.argv.includes('--json');
const out = new Output(json);

// A reader such as `head` may leave early; a sync that is under way still finishes.
process.stdout.on('error', (error) => {
  if (errorCodeOf(error) !== 'EPIPE') throw error;
});

const program = createProgram((handler) => async (...given) => {
  const entities = listEntities(program);
  const entity = entities.length === 1 ? entities[0] : undefined;
  const options = { ...program.opts<GlobalOptions>(), entity, entities };
  const context = { cwd: process.cwd(), env: process.env, out, options };
  const result = await handler(context, ...(given as never[]));
  out.result(result);
  process.exitCode = result.ok ? EXIT.done : (result.exit_code ?? EXIT.couldNotFinish);
});

// A command that is left waiting on nothing ends the process, and must not look like a pass.
process.exitCode = EXIT.couldNotFinish;

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    // Commander has already written its own message to standard error.
    if (error.exitCode !== 0) {
      out.result({
        ok: false,
        code: 'usage',
        error: error.message,
        remedy: 'See `rookery --help`.',
      });
    }
    process.exitCode = error.exitCode;
  } else {
    const failure = toCliError(error);
    out.fail(failure);
    process.exitCode = failure.exitCode;
  }
});
