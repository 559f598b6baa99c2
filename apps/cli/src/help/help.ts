import type { Command } from 'commander';

/** Commands that serve one job. A command belongs to the group that has its examples. */
export interface HelpGroup {
  heading: string;
  /** Command lines without the program's name, in the order that the help lists the commands. */
  examples: string[];
}

/** Lists the program's commands by group, and ends each command's help with its examples. */
export function addHelp(program: Command, groups: HelpGroup[]): void {
  const headings = new Map(
    groups.flatMap(({ heading, examples }) =>
      examples.map((example) => [example.split(' ', 1)[0], heading] as const),
    ),
  );
  for (const command of program.commands) {
    const heading = headings.get(command.name());
    if (heading) command.helpGroup(`${heading}:`);
  }
  // Commander lists groups and commands in the order of this array.
  const order = [...headings.keys()];
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));

  program
    .configureHelp({ ...program.configureHelp(), subcommandTerm: (command) => command.name() })
    .commandsGroup('Help:')
    .helpCommand('help [command]', "show a command's flags and examples")
    .addHelpText('afterAll', ({ command }) => {
      const examples = examplesOf(command, groups).map((example) => `  ${example}`);
      return ['', 'Examples:', ...examples].join('\n');
    });
}

/** The examples of a command and its subcommands. The program itself shows its first group's. */
export function examplesOf(command: Command, groups: HelpGroup[]): string[] {
  const path = pathOf(command);
  return (command.parent ? groups : groups.slice(0, 1))
    .flatMap(({ examples }) => examples.map((example) => `${path[0]} ${example}`))
    .filter((example) => `${example} `.startsWith(`${path.join(' ')} `));
}

/** Such as `['rookery', 'runs', 'sync']`. */
export function pathOf(command: Command): string[] {
  return [...(command.parent ? pathOf(command.parent) : []), command.name()];
}

export function withSubcommands(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withSubcommands)];
}
