import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Shard } from '#formats';
import { type Invoke, lazily } from '../../context.js';
import { creditsOption } from '../credits/options.js';
import { listOf, timeoutOption, wholeNumber, withSecretOptions } from '../options.js';

export function addRunCommands(program: Command, invoke: Invoke): void {
  program
    .command('init')
    .description('write a starter workspace here, with an HTTP hook and two scenarios')
    .option('--url <url>', "the agent's address", 'http://127.0.0.1:4310/chat')
    .action(invoke(lazily(() => import('./init.js'), 'init')));

  withSecretOptions(program.command('run'))
    .description('run scenarios against the agent, have them judged, and gate the result')
    .option('--only <ids>', 'these scenarios, such as SC-001,SC-004', listOf, [])
    .option('--class <names>', 'scenarios of these classes', listOf, [])
    .option('--category <names>', 'scenarios of these categories', listOf, [])
    .option('--tag <names>', 'scenarios with one of these tags', listOf, [])
    .option('--profile <id>', 'another profile than the active one')
    .addOption(allowOption())
    .addOption(
      new Option(
        '--test',
        'keep it all on this machine, with the checks that need no model',
      ).conflicts(['attestation', 'junit', 'summary']),
    )
    .option(
      '--trials <count>',
      'trials of each scenario (default: its repeat, else 1)',
      wholeNumber,
    )
    .option(
      '--max-trials <count>',
      'the most trials a scenario when the gate asks for more',
      wholeNumber,
      10,
    )
    .addOption(
      new Option('--shard <i/n>', 'one part of the suite, as 2/3; it is synced and not gated')
        .argParser(shard)
        .conflicts(['attestation', 'junit', 'summary']),
    )
    .option('--resume [run]', 'carry over what a run finished (default: the latest)')
    .option('--budget <credits>', 'the most that judging may cost', creditsOption)
    .option('--concurrency <count>', "scenarios at once (default: the profile's)", wholeNumber)
    .option('--name <text>', 'a name for the run')
    .option('--agent-version <label>', 'the build under test, such as a commit or a tag')
    .option('--attestation <file>', "write the gate's signed decision there")
    .option('--junit <file>', "write the gate's decision as JUnit XML")
    .option('--summary <file>', "write the gate's decision as Markdown")
    .addOption(timeoutOption('how long to wait for each step on the server'))
    .option('--verbose', 'report each hook call, and the cost')
    .option('--no-narrative', 'accepted as in Rook; no narrative is ever written')
    .action(invoke(lazily(() => import('./run.js'), 'run')));

  addProfileCommands(program.command('profile'), invoke);
  addGrantCommands(program.command('grant'), invoke);
}

function addProfileCommands(profile: Command, invoke: Invoke): void {
  profile.description("add, list, choose and try the agent's profiles");
  profile
    .command('add')
    .description('write a hook and a profile from one call of the agent, and try them')
    .argument('<name>')
    .addOption(
      new Option('--from <file>', 'a cURL command, or - for standard input').conflicts([
        'command',
        'openai',
      ]),
    )
    .addOption(
      new Option(
        '--command <line>',
        'a program that reads the message, or takes {{goal}}',
      ).conflicts('openai'),
    )
    .option('--openai <url>', 'an OpenAI-compatible server')
    .option('--model <name>', 'the model to ask that server for')
    .option('--key-env <variable>', "the variable that holds that server's key")
    .option('--goal <path>', 'the field of the request that takes the message')
    .option('--reply <path>', "the field of the answer that holds the reply, or '$' for all of it")
    .option('--conversation <path>', 'the field that holds the conversation handle, or none')
    .option('--calls <path>', 'the field that lists the tool calls, or none')
    .option('--message <text>', "what to say in the try (default: the call's own message)")
    .option('--force', 'replace a profile of that name')
    .addOption(allowOption())
    .action(invoke(lazily(() => import('./profile-add.js'), 'profileAdd')));
  profile
    .command('show')
    .description('show one, with its hooks and what it needs')
    .argument('[id]', 'default: the active profile')
    .action(invoke(lazily(() => import('./profile.js'), 'showProfile')));
  profile
    .command('list')
    .description('list them, with the permission and the variables that each needs')
    .action(invoke(lazily(() => import('./profile.js'), 'listProfiles')));
  profile
    .command('use')
    .description('make one the active profile')
    .argument('<id>')
    .action(invoke(lazily(() => import('./profile.js'), 'useProfile')));
  profile
    .command('test')
    .description('send one message through its hooks, and write no run')
    .argument('[id]', 'default: the active profile')
    .option('--message <text>', 'what to say (default: a greeting)')
    .addOption(allowOption())
    .action(invoke(lazily(() => import('./profile-test.js'), 'testProfile')));
}

function addGrantCommands(grant: Command, invoke: Invoke): void {
  grant.description("keep your permission to run this workspace's hooks");
  grant
    .command('list')
    .description('list the stored rules')
    .action(invoke(lazily(() => import('./grant.js'), 'listGrants')));
  grant
    .command('add')
    .description('store a rule')
    .argument('<rule>', "such as 'run(staging)'", rule)
    .action(invoke(lazily(() => import('./grant.js'), 'addGrant')));
  grant
    .command('remove')
    .description('withdraw a rule')
    .argument('<rule>', 'as it was added', rule)
    .action(invoke(lazily(() => import('./grant.js'), 'removeGrant')));
}

function allowOption(): Option {
  return new Option('--allow <rule>', "permit 'run(<target>)' for this process (repeatable)")
    .argParser((text, earlier: string[]) => [...earlier, rule(text)])
    .default([]);
}

function rule(text: string): string {
  if (/^run\(.+\)$/s.test(text.trim())) return text.trim();
  throw new InvalidArgumentError("A rule is 'run(<target>)'; `rookery profile list` shows each.");
}

function shard(text: string): Shard {
  const [, index = 0, count = 0] = (/^(\d{1,4})\/(\d{1,4})$/.exec(text.trim()) ?? []).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must be I/N, with I from 1 to N, such as 2/3.');
}
