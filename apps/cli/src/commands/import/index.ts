import { type Command, InvalidArgumentError, Option } from 'commander';
import { IMPORTERS } from '#formats';
import type { Invoke } from '../../context.js';
import { timeoutOption, withSecretOptions } from '../options.js';
import { importFiles } from './import.js';

export function addImportCommand(program: Command, run: Invoke): void {
  const format = new Option('--format <format>', 'take only this format (default: by content)');
  withSecretOptions(program.command('import'))
    .description('store results from promptfoo, Inspect, JUnit XML or JSON Lines as one run')
    .argument('<files...>', 'files, folders or globs')
    .addOption(format.choices(IMPORTERS.map(({ id }) => id)))
    .option('--pass-at <score>', 'the lowest score that passes', toScore)
    .addOption(timeoutOption('how long to wait for verification'))
    .action(run(importFiles));
}

function toScore(text: string): number {
  if (/^-?(\d{1,15}(\.\d+)?|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number, such as 0.8.');
}
