// FAULTS and SEED choose how many faults, their order and their pauses. Each 16 hold every kind once.
import { chmodSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { sql } from '../support/instance.ts';
import { clientFor } from '../support/org.ts';
import { scratchFolder } from '../support/processes.ts';
import { seedOrg } from '../support/seed-org.ts';
import { answer, startStandIn } from '../system/judging/stand-in.ts';
import { startCluster } from './cluster.ts';
import { patientClient } from './patient-client.ts';
import { ImportPipeline, TrialPipeline, WritingPipeline } from './pipelines.ts';
import { SCENARIOS, Team } from './team.ts';

const FAULTS = Number(process.env.FAULTS ?? 16);
const SEED = Number(process.env.SEED ?? 1);
const STARTING_CREDITS = 100_000;
const CREDITS_PER_CALL = 0.5;
const SETTLING = { timeout: 300_000, interval: 500 };
const TIMEOUT_MS = 400_000 + FAULTS * 30_000;

const scratch = scratchFolder('faults');
const teams = [];
const seen = { failures: {}, slowestMs: 0, rounds: {} };
let logs, cluster, standIn, client, ciClient, imports, trials, writing;
let isUnderFire = true;
let hasPassed = false;

const acknowledged = () => teams.flatMap(({ kept }) => kept).length;
const query = (text) => sql(cluster.instance, text);

beforeAll(async () => {
  // Postgres may run as another user.
  chmodSync(scratch, 0o711);
  process.env.TEST_SCRATCH = scratch;
  logs = scratchFolder('logs');
  standIn = await startStandIn(({ prompt }) =>
    sleep(150, WritingPipeline.answer(prompt) ?? answer('pass')),
  );
  const settings = {
    ROOKERY_JUDGE_URL: standIn.url,
    ROOKERY_JUDGE_MODEL: 'house-model',
    ROOKERY_JUDGE_INPUT_PRICE: '0',
    ROOKERY_JUDGE_OUTPUT_PRICE: '5000',
    ROOKERY_JUDGE_MAX_OUTPUT_TOKENS: '200',
    ROOKERY_STARTING_CREDITS: `${STARTING_CREDITS}`,
    // One token makes all of an org's requests. They are still counted.
    ROOKERY_RATE_LIMIT_PER_TOKEN: '1000000',
  };
  cluster = await startCluster(settings, logs);
  const openOrg = async () => {
    const { token } = await seedOrg(cluster.instance);
    return patientClient(clientFor({ url: cluster.url, token }), seen);
  };
  [client, ciClient] = await Promise.all([openOrg(), openOrg()]);
  imports = new ImportPipeline(ciClient);
  trials = new TrialPipeline(ciClient);
  writing = new WritingPipeline(ciClient);
  await Promise.all([imports, trials, writing].map((pipeline) => pipeline.prepare()));
}, 300_000);

afterAll(async () => {
  isUnderFire = false;
  standIn.close();
  await cluster.stop();
  if (hasPassed) rmSync(scratch, { recursive: true, force: true });
  else console.log(`The logs are in ${logs}`);
});

async function fire() {
  const started = Date.now();
  const names = Object.keys(cluster.faults);
  const round = fc.shuffledSubarray(names, { minLength: names.length });
  const pause = fc.noBias(fc.integer({ min: 0, max: 500 }));
  const order = (await fc.sample(round, { seed: SEED, numRuns: FAULTS })).flat();
  for (const [index, ms] of (await fc.sample(pause, { seed: SEED, numRuns: FAULTS })).entries()) {
    // Otherwise most faults would hit a cluster that is still down from the last.
    const before = acknowledged();
    while (isUnderFire && acknowledged() === before) await sleep(50);
    await sleep(ms);
    if (isUnderFire) await cluster.faults[order[index]]();
    if (index % 50 === 49) console.log(`${index + 1} faults in ${Date.now() - started} ms`);
  }
  isUnderFire = false;
  seen.msPerFault = Math.round((Date.now() - started) / FAULTS);
}

/** A team stops when its project is full, so that a sync costs the same however long the run is. */
async function keepTeamAtWork() {
  const followUps = [];
  while (isUnderFire) {
    const team = new Team(client);
    teams.push(team);
    followUps.push(...(await team.work(() => isUnderFire)));
  }
  await Promise.all(followUps);
}

async function repeat(pipeline) {
  for (let number = 0; isUnderFire; number++) {
    await pipeline.round(number);
    seen.rounds[pipeline.constructor.name] = number + 1;
  }
}

async function collectAll() {
  for (const { client, workspace } of [...teams, imports, trials]) {
    await client.send('POST', `${workspace.api}/collections`, { body: { now: true } });
  }
}

async function assertCharged(org, calls) {
  expect(await org.get('/v1/credits')).toMatchObject({
    balance: STARTING_CREDITS - calls * CREDITS_PER_CALL,
    reserved: 0,
  });
}

it(`loses nothing through ${FAULTS} faults`, { timeout: TIMEOUT_MS }, async () => {
  const pipelines = [imports, trials, writing];
  await Promise.all([fire(), keepTeamAtWork(), keepTeamAtWork(), ...pipelines.map(repeat)]);
  await cluster.calm();
  await collectAll();
  // A sweep of reservations that are all settled may be planned for later.
  const owed = `SELECT topic, last_error FROM outbox
    WHERE NOT (topic = 'credits.expire' AND attempts = 0 AND due_at > now())`;
  await expect.poll(() => query(owed), SETTLING).toEqual([]);

  for (const work of [...teams, imports, trials]) await work.assertNothingLost();
  const runs = acknowledged();
  await assertCharged(client, runs * SCENARIOS);
  await assertCharged(ciClient, writing.questions);
  const [{ sweeps, garbage }] = await query(`
    SELECT (SELECT sum(count)::int FROM project_sweeps) AS sweeps,
           (SELECT count(*)::int FROM packs WHERE stale) + (
             SELECT count(*)::int FROM blobs WHERE encode(digest, 'hex') NOT IN (
               SELECT unnest(chunks) FROM tree_files UNION SELECT unnest(manifest_chunks) FROM trees)
           ) AS garbage`);
  expect(garbage).toBe(0);
  expect(sweeps).toBeGreaterThan(teams.length);
  hasPassed = true;
  console.log({ faults: FAULTS, runs, sweeps, modelCalls: standIn.calls.length, ...seen });
});
