// An agent that does not answer the same way twice, under `--max-regression`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, inject, it } from 'vitest';
import { seedOrg } from '../../support/seed-org.ts';
import { ALLOW, hookedWorkspace, saysDone } from '../run/support.ts';
import { commitAll } from './gating.ts';

/** N fails every other time, and so does nothing else unless `agent.txt` names it. */
const AGENT = `
  const asked = fs.readFileSync('calls.log', 'utf8').split('"input":"' + input + '"').length - 1;
  const isBroken = fs.readFileSync('agent.txt', 'utf8').includes('breaks ' + input);
  reply({ agent_reply: isBroken || (input === 'N' && asked % 2 === 1) ? 'No' : 'done' });`;

let org, workspace;
const run = (args = '') => org.cli(workspace, `run ${ALLOW} --concurrency 4 ${args}`.trim());

async function propose(branch, code) {
  await workspace.git('checkout', '-b', branch, 'main');
  writeFileSync(join(workspace.root, 'agent.txt'), code);
  await commitAll(workspace);
}

beforeAll(async () => {
  org = await seedOrg(inject('instance'));
  const scenarios = [...'ABCN'].map((id) => saysDone(id));
  workspace = hookedWorkspace({ code: AGENT, scenarios });
  writeFileSync(join(workspace.root, '.gitignore'), 'runs/\ncalls.log\n*.md\n*.json\n');
  writeFileSync(join(workspace.root, 'agent.txt'), 'first');
  await workspace.git('init', '--initial-branch=main');
  await commitAll(workspace);
  await run('--trials 10');
}, 120_000);

it('points from the default gate to the policy', async () => {
  await propose('strict', 'the same');
  const { code, result } = await run('--trials 2');
  expect([code, result.reasons.map((one) => one.code)]).toEqual([2, ['failed']]);

  const gated = await org.cli(workspace, 'gate --max-regression 30%');
  expect(gated.code).toBe(2);
  expect(gated.result.notes).toMatchObject([
    { code: 'cannot_loosen' },
    { code: 'flaky', message: expect.stringMatching(/^N both passed and failed.*max-regression/) },
  ]);
  await org.run(workspace, 'policy set --max-regression 30%');
});

it('says what is missing when the trials are too few, and pools the next run', async () => {
  await propose('unchanged', 'the same again');
  const short = await run('--max-trials 1');
  expect(short.code).toBe(1);
  expect(short.result.reasons).toMatchObject([
    { code: 'inconclusive', message: expect.stringMatching(/needs more trials: about \d+ more/) },
  ]);

  const { code, result } = await run('--summary gate.md --attestation gate.json');
  expect([code, result.run.completion, result.run.verification]).toEqual([
    0,
    'complete',
    'verified',
  ]);
  const { statistics } = result;
  expect(statistics).toMatchObject({ answer: 'pass', history_trials: 40, history_rate: 0.875 });
  expect(statistics.interval.low).toBeGreaterThanOrEqual(-0.3);
  const { passed, failed } = result.run.trials;
  expect(statistics.inputs.map(({ trials }) => trials).join('')).toHaveLength(passed + failed + 4);

  const read = (name) => readFileSync(join(workspace.root, name), 'utf8');
  expect(read('gate.md')).toMatch(/against 87.5% on the default branch[^]*! margin -30/);
  const { predicate } = JSON.parse(Buffer.from(JSON.parse(read('gate.json')).payload, 'base64'));
  expect(predicate.rookery.agents[0].candidates[0].statistics).toEqual(statistics);
}, 120_000);

it('goes on in rounds until a broken scenario shows, and signs one decision', async () => {
  await propose('broken', 'breaks B');
  const { code, result } = await run();
  expect(code).toBe(2);
  expect(result.reasons).toContainEqual(
    expect.objectContaining({ code: 'regressed', scenario_id: 'B' }),
  );
  expect(result.run.trials.failed).toBeGreaterThan(2);
  const path = `/v1/projects/${result.run.project_id}/decisions?subject=${result.run.id}`;
  expect(await org.list(path)).toHaveLength(1);
}, 120_000);

it('does not get used to a scenario that stays broken on the default branch', async () => {
  await workspace.git('checkout', 'main');
  for (const edit of ['one', 'two']) {
    writeFileSync(join(workspace.root, 'agent.txt'), `breaks B, ${edit}`);
    await commitAll(workspace);
    const { code, result } = await run('--only B --trials 6');
    expect([code, result.statistics.inputs]).toMatchObject([
      2,
      [{ history: { passed: 10, total: 10 } }],
    ]);
  }
}, 120_000);
