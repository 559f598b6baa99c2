import { Redis } from 'ioredis';
import pMap from 'p-map';
import { afterAll, afterEach, beforeAll, expect, inject, it } from 'vitest';
import { serviceVariables, sql } from '../../support/instance.ts';
import { uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import {
  addRun,
  endOf,
  forModel,
  judgementsOf,
  judgeRun,
  startJob,
  syncRuns,
  workspaceWith,
} from './fixtures.ts';
import { answer, startStandIn } from './stand-in.ts';

/** More than one worker can run, so that both are at work. */
const SLOTS = 12;
const JOBS = 200;
/** The budget must hold a reservation in every slot at once. */
const COVERED = 50;

let instance, standIn;
const gates = new Map();

/** Scenarios whose calls stay unanswered until `open` is called. */
function held(count) {
  const word = uniqueName('held');
  const { promise, resolve } = Promise.withResolvers();
  gates.set(word, { promise, resolve });
  return {
    snapshots: Array(count).fill(forModel(word)),
    open: resolve,
    calls: () => standIn.callsWith(word),
  };
}

beforeAll(async () => {
  standIn = await startStandIn(async ({ prompt }) => {
    await [...gates].find(([word]) => prompt.includes(word))?.[1].promise;
    return answer('pass');
  });
  // A call reserves 1 credit, and the stand-in's 100 tokens cost half of that.
  const env = {
    ROOKERY_JUDGE_URL: standIn.url,
    ROOKERY_JUDGE_MODEL: 'house-model',
    ROOKERY_JUDGE_INPUT_PRICE: '0',
    ROOKERY_JUDGE_OUTPUT_PRICE: '5000',
    ROOKERY_JUDGE_MAX_OUTPUT_TOKENS: '200',
    ROOKERY_JUDGE_TIMEOUT_SECONDS: '300',
    ROOKERY_JUDGE_CONCURRENCY: '8',
    ROOKERY_JUDGE_ORG_CONCURRENCY: String(SLOTS),
  };
  instance = await startSideInstance(inject('instance'), { env, workers: 2 });
});

afterEach(() => gates.forEach(({ resolve }) => resolve()));

afterAll(async () => {
  standIn.close();
  await instance.stop();
});

async function expectBooksToBalance(org, { charges }) {
  const credits = await org.get('/v1/credits');
  const ledger = await org.list('/v1/credits/ledger?limit=1000');
  expect(credits).toMatchObject({ balance: 1000 - charges / 2, reserved: 0 });
  expect(ledger.reduce((sum, entry) => sum + entry.amount_micro, 0)).toBe(credits.balance_micro);
  expect(ledger.filter(({ kind }) => kind === 'settle')).toHaveLength(charges);
}

it(`holds ${JOBS} concurrent jobs on two workers to a budget that covers ${COVERED}`, async () => {
  const org = await seedOrg(instance);
  const { snapshots, open, calls } = held(1);
  const workspace = TestWorkspace.create();
  for (let index = 0; index < JOBS; index++) addRun(workspace, snapshots, { id: `run-${index}` });
  const runs = await syncRuns(org, workspace);
  // The last call's reservation fits exactly, and one more would not.
  await org.request('PUT', '/v1/budgets/org', { body: { limit: (COVERED - 1) / 2 + 1 } });

  // No call is answered yet, so all are running at once.
  await pMap(runs, (run) => startJob(org, run), { concurrency: 8 });
  await expect.poll(() => calls().length).toBe(SLOTS);
  open();
  await expect
    .poll(() => org.list(`${workspace.api}/judge-jobs?status=running&limit=1`), {
      timeout: 300_000,
      interval: 500,
    })
    .toEqual([]);

  const jobs = await org.list(`${workspace.api}/judge-jobs?limit=1000`);
  expect(jobs.filter(({ status }) => status === 'done')).toHaveLength(COVERED);
  expect(jobs.filter(({ status }) => status === 'exhausted')).toHaveLength(JOBS - COVERED);
  expect(calls()).toHaveLength(COVERED);
  await expectBooksToBalance(org, { charges: COVERED });
}, 600_000);

it("serves another org, and the org's own small job, ahead of a large one", async () => {
  const [large, other] = await Promise.all([seedOrg(instance), seedOrg(instance)]);
  const { snapshots, open, calls } = held(3 * SLOTS);
  const word = uniqueName('small');
  const [[largeRun], [ownRun], [otherRun]] = await Promise.all([
    syncRuns(large, workspaceWith(snapshots)),
    syncRuns(large, workspaceWith([forModel(word)])),
    syncRuns(other, workspaceWith([forModel('Small.')])),
  ]);
  const largeJob = await startJob(large, largeRun);
  await expect.poll(() => calls().length).toBe(SLOTS);

  expect(await judgeRun(other, otherRun)).toMatchObject({ status: 'done', credits: 0.5 });
  expect(calls()).toHaveLength(SLOTS);

  await startJob(large, ownRun);
  open();
  await endOf(large, largeJob);
  const [small] = standIn.callsWith(word);
  expect(small.at).toBeLessThan(calls().at(-1).at);
});

it('asks once when two jobs want the same answers', async () => {
  const org = await seedOrg(instance);
  const { snapshots, open, calls } = held(3);
  const [run] = await syncRuns(org, workspaceWith(snapshots));
  const jobs = await Promise.all([startJob(org, run), startJob(org, run)]);
  await expect.poll(() => calls().length).toBe(3);
  open();
  await Promise.all(jobs.map((job) => endOf(org, job)));

  expect(calls()).toHaveLength(3);
  await expectBooksToBalance(org, { charges: 3 });
});

it('cancels on Ctrl-C, keeping the calls that were under way', async () => {
  const org = await seedOrg(instance);
  const { snapshots, open, calls } = held(SLOTS + 5);
  const workspace = workspaceWith(snapshots);
  const cli = org.startCli(workspace, ['judge']);
  await expect.poll(() => calls().length).toBe(SLOTS);
  cli.child.kill('SIGINT');
  const readJob = async () => (await org.list(`${workspace.api}/judge-jobs`))[0];
  await expect.poll(async () => (await readJob()).stop_message).toMatch(/cancelled/);
  open();

  const { code, stdout } = await cli.ended;
  expect([code, (await readJob()).status]).toEqual([1, 'cancelled']);
  expect(stdout).toContain(`${SLOTS} passed, 0 failed, 0 unable to verify, 5 unjudged`);
  await expectBooksToBalance(org, { charges: SLOTS });
});

// Last, since it leaves one worker.
it('judges and charges each criterion once through kill -9 mid-call and a Redis wipe', async () => {
  const org = await seedOrg(instance);
  const { snapshots, open, calls } = held(20);
  const [run] = await syncRuns(org, workspaceWith(snapshots));
  const job = await startJob(org, run);
  await expect.poll(() => calls().length).toBe(SLOTS);
  expect((await org.get('/v1/credits')).reserved).toBe(SLOTS);

  const [killed] = instance.workers;
  killed.child.kill('SIGKILL');
  await killed.ended;
  const redis = new Redis(serviceVariables(instance).REDIS_URL);
  await redis.flushdb().finally(() => redis.disconnect());
  open();
  // As if the leases had been half waited out.
  await sql(instance, "UPDATE outbox SET held_until = held_until - interval '5 seconds'");

  expect(await endOf(org, job)).toMatchObject({
    status: 'done',
    credits: 10,
    questions: { done: 20, total: 20 },
  });
  // The dead worker's calls were made again.
  expect(calls().length).toBeGreaterThan(20);
  const criteria = (await judgementsOf(org, run)).flatMap((judgement) => judgement.criteria);
  expect(criteria.map(({ status }) => status)).toEqual(Array(20).fill('passed'));
  const replies = await sql(instance, 'SELECT id FROM model_calls WHERE project_id = $1', [
    run.project_id,
  ]);
  expect(replies.map(({ id }) => id).sort()).toEqual(
    criteria.map((one) => one.model_call_id).sort(),
  );
  await expectBooksToBalance(org, { charges: 20 });
  await expect
    .poll(() => sql(instance, "SELECT FROM outbox WHERE topic LIKE 'judge.%'"))
    .toEqual([]);
});
