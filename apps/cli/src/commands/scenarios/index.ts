import type { Command } from 'commander';
import { type Invoke, lazily } from '../../context.js';
import { idList } from '../gate/setting-flags.js';

const load = (): Promise<typeof import('./scenarios.js')> => import('./scenarios.js');

export function addScenarioCommands(program: Command, invoke: Invoke): void {
  const scenarios = program
    .command('scenarios')
    .description("list, check and curate an agent's suite");
  scenarios
    .command('list')
    .description('list the scenarios here, and say which will not run')
    .action(invoke(lazily(load, 'listScenarios')));
  scenarios
    .command('check')
    .description('find what is wrong in the scenario and profile files, and run nothing')
    .action(invoke(lazily(load, 'checkScenarios')));
  for (const [name, meaning] of [
    ['exclude', 'leave scenarios out of every run'],
    ['include', 'take excluded scenarios back in'],
  ] as const) {
    scenarios
      .command(name)
      .description(meaning)
      .argument('<ids...>', 'parted by spaces or commas', idList)
      .action(
        invoke(async (context, ids: string[]) =>
          (await load()).markScenarios(context, ids, name === 'exclude'),
        ),
      );
  }
  scenarios
    .command('retire')
    .description('accept that scenarios of the default branch are deleted or excluded')
    .argument('<ids...>', 'each as the gate names it')
    .requiredOption('--reason <text>', 'why they may go')
    .action(invoke(lazily(load, 'retireScenarios')));
}
