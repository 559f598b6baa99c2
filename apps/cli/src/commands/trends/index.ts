import type { Command } from 'commander';
import type { Invoke } from '../../context.js';
import { timeoutOption, wholeNumber } from '../options.js';
import { compare } from './compare.js';
import { trends } from './trends.js';

export function addTrendCommands(program: Command, run: Invoke): void {
  program
    .command('compare')
    .description('show what changed between two runs, or since a baseline')
    .argument('[base]', 'the earlier run; alone, the run to compare with its baseline')
    .argument('[head]', 'the later run')
    .option('--all', 'list every change')
    .addOption(timeoutOption('how long to wait for verification'))
    .action(run(compare));

  program
    .command('trends')
    .description("show an agent's rates over time, flaky scenarios, pass^k and untested areas")
    .option('--runs <count>', 'how many of the newest runs (default: up to 100)', wholeNumber)
    .option('--branch <name>', 'only runs uploaded from this git branch')
    .option('--profile <id>', 'only runs under this profile')
    .option('--since <date>', 'only runs from this day or time on, such as 2026-03-01')
    .option('--until <date>', 'only runs before this day or time')
    .option('--all', 'list every run, scenario and group')
    .action(run(trends));
}
