import { type Command, Option } from 'commander';
import { Outcome } from '#protocol';
import type { Invoke } from '../../context.js';
import { wholeNumber } from '../options.js';
import { search } from './search.js';

export function addSearchCommand(program: Command, run: Invoke): void {
  program
    .command('search')
    .description("find words in the requests, replies, tool calls and verdicts of a project's runs")
    .argument('<text...>', `words that must all occur; '"a phrase"', or 'refund*' for any ending`)
    .addOption(new Option('--outcome <outcome>', 'only such trials').choices(Outcome.options))
    .option('--run <run>', 'only this run')
    .option('--scenario <id>', 'only this scenario')
    .option('--branch <name>', 'only runs uploaded from this git branch')
    .option('--since <date>', 'only runs from this day or time on, such as 2026-03-01')
    .option('--until <date>', 'only runs before this day or time')
    .option('--limit <count>', 'how many matches to show', wholeNumber, 20)
    .action(run(search));
}
