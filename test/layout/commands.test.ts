import { split } from 'shlex';
import { describe, expect, it } from 'vitest';
import { HELP_GROUPS as CLI_GROUPS } from '../../apps/cli/src/help/groups.ts';
import { pathOf, withSubcommands } from '../../apps/cli/src/help/help.ts';
import { createProgram as createCli } from '../../apps/cli/src/program.ts';
import { HELP_GROUPS as SERVER_GROUPS } from '../../apps/server/src/help-groups.ts';
import { createProgram as createServer } from '../../apps/server/src/program.ts';
import { renderReference } from './command-reference.ts';

const PROGRAMS = {
  rookery: { create: () => createCli(() => async () => {}), groups: CLI_GROUPS },
  'rookery-server': { create: createServer, groups: SERVER_GROUPS },
};

/** Parses a command line with the real program, but runs no action. */
function parse(line) {
  const [name, ...args] = split(line);
  const program = PROGRAMS[name].create();
  let options;
  for (const command of withSubcommands(program)) {
    command.exitOverride().configureOutput({ writeErr() {} });
    if (command.commands.length > 0) continue;
    command.action(() => void (options = command.optsWithGlobals()));
  }
  program.parse(args, { from: 'user' });
  return options;
}

function helpOf(command) {
  let text = '';
  command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
  return text;
}

describe.each(Object.entries(PROGRAMS))('the help of %s', (name, { create, groups }) => {
  it('lists every command under a group, in the order of the groups', () => {
    expect(helpOf(create()).match(/^\S.*(?=:$)/gm)).toEqual([
      'Options',
      ...groups.map(({ heading }) => heading),
      'Help',
      'Examples',
    ]);
  });

  it('has an example for every command', () => {
    const without = withSubcommands(create())
      .filter((command) => !helpOf(command).includes(`Examples:\n  ${pathOf(command).join(' ')}`))
      .map((command) => pathOf(command).join(' '));
    expect(without).toEqual([]);
  });

  it('has only examples that parse', () => {
    for (const example of groups.flatMap(({ examples }) => examples)) {
      expect.soft(() => parse(`${name} ${example}`), example).not.toThrow();
    }
  });
});

describe('a flag that is given twice', () => {
  it.each([
    ['--project', 'rookery --project a gate --project b'],
    ['--min-pass-rate', 'rookery gate --min-pass-rate 100% --min-pass-rate=0'],
    ['--timeout', 'rookery runs sync --timeout 5 --timeout 5'],
    ['--shard', 'rookery run --shard 2/2 --shard 1/2'],
    ['--resume', 'rookery run --resume --resume RUN'],
    ['--warn-at', 'rookery budget set org --limit 5 --warn-at 50 --warn-at 80'],
    ['--org', 'rookery-server credits grant --org a --amount 1 --org b'],
  ])('is refused if it takes one value: %s', (flag, line) => {
    expect(() => parse(line)).toThrow(`${flag} takes one value`);
  });

  it.each([
    ['rookery gate --entity a --entity b', { entity: ['a', 'b'] }],
    ['rookery gate --only a --only a --only b', { only: ['a', 'b'] }],
    ['rookery sync --allow-secret a --allow-secret b', { allowSecret: ['a', 'b'] }],
    ['rookery run --allow "run(a)" --allow "run(b)"', { allow: { length: 2 } }],
    ['rookery trust add t --claim a=1 --claim b=2', { claim: { a: '1', b: '2' } }],
    ['rookery sync --force --force', { force: true }],
  ])('is accepted if it collects, or takes no value: %s', (line, options) => {
    expect(parse(line)).toMatchObject(options);
  });
});

it('has an up-to-date command reference; `npm run docs` writes it', async () => {
  const programs = Object.values(PROGRAMS).map(({ create, groups }) => ({
    program: create(),
    groups,
  }));
  await expect(renderReference(programs)).toMatchFileSnapshot('../../docs/using/commands.md');
});
