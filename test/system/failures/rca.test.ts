import { afterAll, beforeAll, expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { whenVerified } from '../../support/protocol-client.ts';
import { UTV } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { gatedProject, runId } from '../gate/gating.ts';
import { startStandIn } from '../judging/stand-in.ts';
import { deleteRun } from '../lifecycle/support.ts';
import { failingRun, hypothesis, times } from './failing-run.ts';

let instance, standIn, org;

const quoteTheAgent = ({ prompt }) => hypothesis(/^agent: (.{20})/m.exec(prompt)[1]);
const analysesOf = async ({ id }) =>
  (await org.get(`/v1/runs/${id}/failure-groups`)).groups.map(({ analysis }) => analysis);
const ask = (run, body) => org.post(`/v1/runs/${run.id}/analyses`, body);
const countRows = async (table, { id }) =>
  (await sql(instance, `SELECT FROM ${table} WHERE project_id = $1`, [id])).length;

async function analyse(run, body) {
  await ask(run, body);
  const isPending = async () => (await analysesOf(run)).some((one) => one.status === 'pending');
  await expect.poll(isPending).toBe(false);
  return analysesOf(run);
}

async function failedProject(kinds, respond = quoteTheAgent) {
  Object.assign(standIn, { calls: [], respond });
  const project = await gatedProject(org);
  return { project, run: await project.sendFiles(failingRun(kinds)) };
}

beforeAll(async () => {
  standIn = await startStandIn();
  const env = {
    ROOKERY_JUDGE_URL: standIn.url,
    ROOKERY_JUDGE_MODEL: 'house-model',
    ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1/32',
  };
  instance = await startSideInstance(inject('instance'), { env });
  org = await seedOrg(instance);
});

afterAll(async () => {
  standIn.close();
  await instance.stop();
});

it('stops at the budget, keeps what it has, and pays for each group once', async () => {
  // A reply this long uses most of what a call reserves, so the budget allows just one.
  const costly = (call) => ({ ...quoteTheAgent(call), usage: { input: 1000, output: 7000 } });
  const { project, run } = await failedProject(['slow', ...times(3, 'lost')], costly);
  const report = `report ${run.id} --rca`;
  const folder = new TestWorkspace();

  const { code, result } = await org.cli(folder, `${report} --budget 20`);
  expect([code, result.rca]).toEqual([2, { status: 'exhausted', credits: 10.8 }]);
  expect(result.groups.map(({ analysis }) => analysis)).toMatchObject([
    {
      status: 'done',
      hypothesis: { fault: 'harness', quotes: [{ quote: 'I could not find ord' }] },
    },
    { status: 'exhausted', hypothesis: null },
  ]);

  const again = await org.text(folder, report);
  expect([again.code, standIn.calls.length]).toEqual([2, 2]);
  expect(again.stdout.match(/Hypothesis +The harness is at fault.*house-model/g)).toHaveLength(2);
  expect((await org.get(`/v1/runs/${run.id}`)).totals).toEqual(run.totals);

  const id = runId(2);
  const later = await project.sendFiles(failingRun(['slow', ...times(3, 'lost')], { id }), { id });
  expect(await analyse(later)).toMatchObject(times(2, { status: 'done', credits: 0 }));
  expect(standIn.calls).toHaveLength(2);
});

it('exits 4 at the budget when no failure outranks that', async () => {
  const project = await gatedProject(org);
  const run = await project.sendFiles(failingRun(['slow'], { uploaded: UTV }));
  expect((await org.cli(new TestWorkspace(), `report ${run.id} --rca --budget 0`)).code).toBe(4);
});

it('shows no hypothesis whose quote is made up, and asks again only if told to', async () => {
  const { run } = await failedProject(['lost'], () => hypothesis('The database is down'));
  const unusable = {
    status: 'unusable',
    hypothesis: null,
    message: expect.stringMatching(/no passage/),
  };
  expect(await analyse(run)).toMatchObject([unusable]);
  standIn.respond = quoteTheAgent;
  expect(await analyse(run)).toMatchObject([unusable]);
  expect(await analyse(run, { retry: true })).toMatchObject([{ status: 'done' }]);
});

it('gives up on every group when the provider refuses, and charges nothing', async () => {
  const { run } = await failedProject(['lost', 'slow'], () => ({ status: 401 }));
  expect(await analyse(run)).toMatchObject(times(2, { status: 'failed', credits: 0 }));
  expect(standIn.calls).toHaveLength(1);
});

it('goes on to the next group when the provider refuses only one question', async () => {
  const filtered = (call) =>
    /find order/.test(call.prompt) ? { status: 400 } : quoteTheAgent(call);
  const { run } = await failedProject(['lost', 'lost', 'slow'], filtered);
  expect(await analyse(run)).toMatchObject([{ status: 'failed', credits: 0 }, { status: 'done' }]);
});

it('erases answers with a purge, one that is under way too', async () => {
  const held = Promise.withResolvers();
  const { project, run } = await failedProject(['lost', 'slow'], async (call) => {
    if (standIn.calls.length === 2) await held.promise;
    return quoteTheAgent(call);
  });
  await ask(run);
  await expect.poll(() => standIn.calls.length).toBe(2);
  expect(await countRows('model_calls', project)).toBe(1);

  const purge = { tree: run.tree, path: 'scenarios/SC-002/response.json', reason: 'Private' };
  await org.post(`${project.api}/purges`, purge);
  held.resolve();
  const charged = `SELECT FROM credit_reservations WHERE project_id = $1 AND state = 'settled'`;
  await expect.poll(() => sql(instance, charged, [project.id])).toHaveLength(2);
  await whenVerified(org, run.id);
  expect(await analysesOf(run)).toEqual([null, null]);
  expect(await countRows('model_calls', project)).toBe(0);
});

it('erases answers with their run', async () => {
  const { project, run } = await failedProject(['lost']);
  expect(await analyse(run)).toMatchObject([{ status: 'done' }]);
  await deleteRun(org, run);
  for (const table of ['failure_analyses', 'model_calls']) {
    expect(await countRows(table, project)).toBe(0);
  }
});
