import type { Command } from 'commander';
import type { GenerateOptions } from '../../authoring/generate/generate.js';
import type { Invoke } from '../../context.js';
import { creditsOption } from '../credits/options.js';
import { listOf, timeoutOption, wholeNumber } from '../options.js';
import type { ExploreFlags } from './explore.js';

export function addAuthoringCommands(program: Command, invoke: Invoke): void {
  withModelOptions(program.command('explore'))
    .description('describe the agents of a folder or a document, in a workspace')
    .argument('[path]', 'source code, or a requirements document', '.')
    .argument('[instruction...]', 'what the model should attend to')
    .option('--all', 'write every agent that is found, and not only the main one')
    .option('--force', 'read unchanged material again')
    .option('--list', 'only list the files that would be sent to the model')
    .action(
      invoke(async (context, path: string, words: string[], options: ExploreFlags) =>
        (await import('./explore.js')).exploreCommand(
          context,
          path,
          withInstruction(options, words),
        ),
      ),
    );

  withModelOptions(program.command('generate'))
    .description("write attacks, and scenarios for the agent's features")
    .argument('[instruction...]', 'what the model should attend to')
    .option('--total <count>', 'the most scenarios to generate', wholeNumber)
    .option('--class <names>', 'default: functional,adversarial', listOf, [])
    .option('--category <names>', 'only these categories', listOf, [])
    .option('--force', 'write scenarios again for features that have not changed')
    .action(
      invoke(async (context, words: string[], options: GenerateOptions) =>
        (await import('./generate.js')).generateCommand(context, withInstruction(options, words)),
      ),
    );
}

function withModelOptions(command: Command): Command {
  return command
    .option('--budget <credits>', 'the most that the model may cost', creditsOption)
    .addOption(timeoutOption('how long to wait for each answer'));
}

function withInstruction<T>(options: T, words: string[]): T & { instruction?: string } {
  return { ...options, instruction: words.join(' ').trim() || undefined };
}
