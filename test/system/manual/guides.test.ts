// Every `sh` block of the README and the guides is run, except the README's first. That one holds
// `npm start`, whose place the suite's instance takes, and `npm test`, which is this suite.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, inject, it } from 'vitest';
import { ROOT, scratchFolder, USER_NODE } from '../../support/processes.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { blocksOf, expectToRunAsShown } from './shell-blocks.ts';

const [startAndTest, ...readme] = blocksOf('README.md');

/** A reader with an empty home, who has pasted the lines that `npm start` prints. */
async function newReader() {
  const { url, token } = await seedOrg(inject('instance'));
  const home = scratchFolder('home');
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = test\nemail = test@example.test\n');
  const env = {
    HOME: home,
    PATH: [join(ROOT, 'bin'), dirname(USER_NODE), process.env.PATH].join(':'),
    ROOKERY_URL: url,
    ROOKERY_TOKEN: token,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  return { cwd: ROOT, env };
}

/**
 * A workflow as a shell block, on a new commit in a fresh clone, as for a pull request. It signs in
 * with a service token, which has a trusted job's permissions, and calls the gate itself.
 * ci-examples.test.ts covers OIDC and the action.
 */
function asPullRequestJob({ code }) {
  const steps = load(code).jobs.gate.steps.flatMap((step) => {
    if (step.run) return step['continue-on-error'] ? `${step.run} || true` : step.run;
    if (step.uses.startsWith('actions/checkout@')) return [];
    expect(step.uses).toBe('acme/rookery@main');
    return `rookery gate ${step.with.flags.replaceAll('\n', ' ')} # exits 2`;
  });
  const checkout = [
    `ROOKERY_TOKEN=$(rookery token create job | grep -Eom1 'rky_[0-9a-f]{64}')`,
    'export CI=true RUNNER_TEMP=~/runner ROOKERY_HOME=~/runner/home',
    'clone="$RUNNER_TEMP/$(basename "$PWD")"',
    'git clone -q . "$clone"',
    'cd "$clone"',
    'git commit -q --allow-empty -m Merge',
  ];
  return { code: [...checkout, ...steps].join('\n'), shown: 'Reasons\n  failed  …\n' };
}

it('leaves out only `npm start` and `npm test`', () => {
  expect(startAndTest.code.replace(/ +#.*/g, '')).toBe('npm start\nnpm test\n');
});

it.each([
  // The README shows the pull request that this guide makes.
  ['eval-results', readme],
  ['no-tests', []],
  ['rook-and-agenttwin', []],
])('follows the guide %s to a blocked pull request', { timeout: 300_000 }, async (name, more) => {
  const blocks = blocksOf(`docs/guides/${name}.md`);
  const workflow = blocks.pop();
  await expectToRunAsShown([...blocks, ...more, asPullRequestJob(workflow)], await newReader());
});
