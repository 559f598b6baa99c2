// Writes docs/using/commands.md from the programs themselves.
import { examplesOf, pathOf, withSubcommands } from '../../apps/cli/src/help/help.ts';

const INTRODUCTION = `# Commands

\`npm run docs\` generates this page from the help of \`rookery\` and \`rookery-server\`. In an example,
a word in capitals, such as \`RUN\`, stands for an id or a name of your own. A flag that takes one value
may be given only once.`;

export function renderReference(programs) {
  return `${[INTRODUCTION, ...programs.flatMap(renderProgram)].join('\n\n')}\n`;
}

function renderProgram({ program, groups }) {
  const inGroup = (heading) =>
    program.commands.filter((each) => each.helpGroup() === `${heading}:`);
  const link = (command) => `[\`${command.name()}\`](#${pathOf(firstLeaf(command)).join('-')})`;
  return [
    `## ${program.name()}`,
    sentence(program.description()),
    groups
      .map(({ heading }) => `- ${heading}: ${inGroup(heading).map(link).join(', ')}`)
      .join('\n'),
    'These flags go with any command:',
    renderParameters(program),
    ...groups.flatMap(({ heading }) => [
      `### ${heading}`,
      ...inGroup(heading)
        .flatMap(leavesOf)
        .flatMap((command) => renderCommand(command, groups)),
    ]),
  ].filter(Boolean);
}

function renderCommand(command, groups) {
  const name = pathOf(command).join(' ');
  return [
    `#### ${name}`,
    sentence(command.description()),
    ['```sh', ...examplesOf(command, groups), '```'].join('\n'),
    renderParameters(command),
  ];
}

function renderParameters(command) {
  const help = command.createHelp();
  const item = (term, meaning) => `- \`${term}\`${meaning ? `: ${escape(meaning)}` : ''}`;
  const argumentTerm = (argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? `<${name}>` : `[${name}]`;
  };
  return [
    ...command.registeredArguments.map((argument) =>
      item(argumentTerm(argument), help.argumentDescription(argument)),
    ),
    ...command.options
      .filter((option) => !option.hidden)
      .map((option) =>
        item(
          option.flags,
          help.optionDescription(option) + (option.mandatory ? ' (required)' : ''),
        ),
      ),
  ].join('\n');
}

const leavesOf = (command) => withSubcommands(command).filter((each) => each.commands.length === 0);
const firstLeaf = (command) => leavesOf(command)[0];
const sentence = (text) => escape(`${text[0].toUpperCase()}${text.slice(1)}.`);

/** Outside code spans, Markdown would take these for tags and emphasis. */
const escape = (text) =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length === 1 ? `\\${found}` : found));
