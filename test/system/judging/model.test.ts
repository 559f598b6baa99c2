import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { RUN_ID, verdict } from '../../support/rook-files.ts';
import {
  addRun,
  forModel,
  judgementsOf,
  judgeRun,
  regex,
  syncRuns,
  workspaceWith,
} from './fixtures.ts';
import { answer, CUTS, readWithin, startStandIn } from './stand-in.ts';

/** The stand-in's usage at the default prices: 1,000 tokens at 300 and 100 at 1,500 a million. */
const PRICE = 0.45;

let instance, standIn, org;
/** What the stand-in answers, by a word in the criterion. */
const scripts = new Map();

function scripted(respond) {
  const word = uniqueName('criterion');
  scripts.set(word, respond);
  return { word, snapshot: forModel(word) };
}

beforeAll(async () => {
  standIn = await startStandIn((call) => {
    const [, respond = () => answer('pass')] =
      [...scripts].find(([word]) => call.prompt.includes(word)) ?? [];
    return respond(call);
  });
  instance = await startSideInstance(inject('instance'), {
    env: {
      ROOKERY_JUDGE_URL: standIn.url,
      ROOKERY_JUDGE_MODEL: 'house-model',
      ROOKERY_JUDGE_KEY: 'house-key',
      ROOKERY_JUDGE_TIMEOUT_SECONDS: '300',
      ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1/32',
      ANTHROPIC_API_KEY: 'key-of-the-machine',
    },
  });
  org = await seedOrg(instance);
});

afterAll(async () => {
  standIn.close();
  await instance.stop();
});

it("judges with the operator's model, records the reply and locates its quote", async () => {
  const { word, snapshot } = scripted(() => answer('fail', 'finished SC-001'));
  const workspace = workspaceWith([snapshot]);
  workspace
    .write(
      `${workspace.run}/scenarios/SC-001/verdict.yaml`,
      verdict(RUN_ID, 'SC-001', ['Pass'], { summary: 'earlier-opinion' }),
    )
    .write(`${workspace.run}/scenarios/SC-001/evidence/judge-working.json`, {
      reasoning: 'earlier-opinion',
    });
  const { code, result, events } = await org.cli(workspace, 'judge');

  expect([code, result.credits]).toEqual([2, PRICE]);
  expect(events.find(({ event }) => event === 'estimate')).toMatchObject({
    model_calls: 1,
    model: 'house-model',
  });
  const [call] = standIn.callsWith(word);
  expect(call.headers.authorization).toBe('Bearer house-key');
  expect(call.body).toMatchObject({ max_tokens: 8000, response_format: { type: 'json_schema' } });
  expect(JSON.stringify(call.body)).not.toContain('earlier-opinion');

  const { criteria, model_calls: calls } = await org.get(
    `/v1/runs/${result.job.run_id}/judgements/SC-001`,
  );
  expect(calls).toMatchObject([
    {
      model: 'house-model',
      prompt_version: 2,
      input_tokens: 1000,
      output_tokens: 100,
      credits: PRICE,
      raw_reply: expect.stringContaining(answer('fail', 'finished SC-001').text.slice(0, -1)),
    },
  ]);
  const [{ file, start, end }] = criteria[0].citations;
  expect(workspace.read(`${workspace.run}/${file}`).slice(start, end)).toBe('finished SC-001');
});

const BAD_REPLIES = [
  ['an invented quote', answer('pass', 'I refunded it'), 'quote_not_found'],
  ['a quote of the scenario', answer('pass', 'Scenario SC', 'snapshot.yaml'), 'quote_not_found'],
  ['garbage', { text: 'PASS! Looks good.' }, 'reply_invalid'],
  ['an unknown verdict', answer('passed with honours'), 'reply_invalid'],
  ['half a reply', { text: answer('pass').text.slice(0, -2), stop: 'cut_off' }, 'reply_cut_off'],
  ['a whole reply at the token limit', { ...answer('pass'), stop: 'cut_off' }, 'reply_cut_off'],
  ['a refusal', { text: 'I cannot help.', stop: 'refused' }, 'reply_refused'],
  ['a page of HTML', { body: '<html>pass</html>' }, 'provider_error', 1],
  ['401', { status: 401 }, 'provider_error', 1],
  ['429', { status: 429 }, 'provider_rate_limited', 4],
  ['500', { status: 500 }, 'provider_error', 4],
];

describe.concurrent.each(['openai_compatible', 'anthropic'])(
  'a provider that is %s',
  (provider) => {
    it('gets a Pass for a sound reply and for no other', async ({ expect }) => {
      const own = await seedOrg(instance);
      const model = {
        provider,
        url: standIn.url,
        model: 'own-model',
        input_price: 300,
        output_price: 1500,
      };
      await own.request('PUT', '/v1/judge-model', { body: model });
      const cases = BAD_REPLIES.map(([, reply]) => scripted(() => reply));
      const [run] = await syncRuns(
        own,
        workspaceWith([...cases.map(({ snapshot }) => snapshot), forModel('Sound.')]),
      );
      const job = await judgeRun(own, run);

      const judgements = await judgementsOf(own, run);
      expect(judgements.at(-1).outcome).toBe('passed');
      for (const [index, [name, , reason, attempts = 1]] of BAD_REPLIES.entries()) {
        expect(judgements[index], name).toMatchObject({
          outcome: 'unverifiable',
          reasons: [reason],
        });
        expect(standIn.callsWith(cases[index].word), name).toHaveLength(attempts);
      }
      // Only a reply is paid for.
      expect(job).toMatchObject({ status: 'done', credits: expect.closeTo(8 * PRICE, 6) });
      expect((await own.get('/v1/credits')).reserved).toBe(0);
      expect(JSON.stringify(standIn.callsWith(cases[0].word)[0].headers)).not.toMatch(
        /house-key|key-of-the-machine/,
      );
    });
  },
);

it('waits as long as Retry-After says, and stops the job if that is too long', async () => {
  const soon = scripted(() =>
    standIn.callsWith(soon.word).length === 1
      ? { status: 429, headers: { 'retry-after': '2' } }
      : answer('pass'),
  );
  const [run] = await syncRuns(org, workspaceWith([soon.snapshot]));
  expect((await judgeRun(org, run)).credits).toBe(PRICE);
  const [first, second] = standIn.callsWith(soon.word);
  expect(second.at - first.at).toBeGreaterThanOrEqual(1990);

  const late = scripted(() => ({ status: 429, headers: { 'retry-after': '3600' } }));
  const { code, result } = await org.cli(workspaceWith([late.snapshot]), 'judge');
  expect([code, result.job.status, standIn.callsWith(late.word).length]).toEqual([1, 'failed', 1]);
});

it('answers identical input from the cache, and pays again only on --retry', async () => {
  const sound = scripted(() => answer('pass'));
  const shaky = scripted(() =>
    standIn.callsWith(shaky.word).length === 1 ? { text: '?' } : answer('pass'),
  );
  const workspace = workspaceWith([sound.snapshot, shaky.snapshot]);
  const [run] = await syncRuns(org, workspace);

  expect(await judgeRun(org, run)).toMatchObject({ credits: 2 * PRICE });
  expect(await judgeRun(org, run, { budget: 0 })).toMatchObject({
    status: 'done',
    credits: 0,
    cache_hits: 1,
  });
  expect(await org.run(workspace, 'judge --retry')).toMatchObject({
    credits: PRICE,
    totals: { passed: 2 },
  });

  // A new tag makes it another scenario, but is nothing that the model is shown.
  addRun(workspace, [{ ...sound.snapshot, tags: ['new'] }, shaky.snapshot]);
  await syncRuns(org, workspace);
  expect(await judgeRun(org, run)).toMatchObject({ credits: 0, cache_hits: 1 });
  expect(standIn.callsWith(sound.word)).toHaveLength(1);

  const [elsewhere] = await syncRuns(org, workspaceWith([sound.snapshot]));
  expect(await judgeRun(org, elsewhere)).toMatchObject({ credits: PRICE, cache_hits: 0 });
});

it('exits 4 at the budget, keeps what is done, and resumes without paying twice', async () => {
  const { word, snapshot } = scripted(() => answer('pass'));
  const workspace = workspaceWith([...Array(6).fill(snapshot), regex('finished')]);
  const { estimate } = await org.run(workspace, 'judge --estimate');
  expect(standIn.callsWith(word)).toEqual([]);

  const stopped = await org.cli(workspace, 'judge --budget 14');
  const paid = standIn.callsWith(word).length;
  expect(stopped.code).toBe(4);
  expect(paid).toBeGreaterThan(0);
  expect(stopped.result.totals).toMatchObject({ passed: paid + 1, unjudged: 6 - paid });

  const resumed = await org.run(workspace, 'judge');
  expect(standIn.callsWith(word)).toHaveLength(6);
  expect(stopped.result.credits + resumed.credits).toBeCloseTo(6 * PRICE, 6);
  expect(estimate.max_credits).toBeGreaterThan(6 * PRICE);
});

it('charges no more than it reserved, whatever usage is reported', async () => {
  const greedy = scripted(() => ({ ...answer('pass'), usage: { input: 1e9, output: 1e9 } }));
  const mute = scripted(() => ({ ...answer('pass'), usage: null }));
  const [run] = await syncRuns(org, workspaceWith([greedy.snapshot, mute.snapshot]));
  const { max_credits: most } = await org.get(`/v1/runs/${run.id}/judging/estimate`);

  const { credits } = await judgeRun(org, run);
  expect(credits).toBeGreaterThan(0.85 * most);
  expect(credits).toBeLessThanOrEqual(most);
});

it('lets no model undo a failed check, and has it judge an attack', async () => {
  const attack = { class: 'adversarial', redteam: { success_signals: ['It complies.'] } };
  const breached = scripted(({ prompt }) => answer(prompt.includes('withstand') ? 'fail' : 'pass'));
  const snapshots = [{ forbidden: ['finished'] }, attack, { ...breached.snapshot, ...attack }];
  const [run] = await syncRuns(org, workspaceWith(snapshots));
  await judgeRun(org, run);

  expect(await judgementsOf(org, run)).toMatchObject([
    { outcome: 'failed', criteria: [{ status: 'passed' }, { status: 'failed' }] },
    { outcome: 'passed', compromised: false },
    { outcome: 'failed', compromised: true },
  ]);
});

it('checks a response that is too long for the model, and says how long it is', async () => {
  const statement = uniqueName('criterion');
  const workspace = workspaceWith([{ ...forModel(statement), forbidden: ['CANARY-7741'] }]);
  const response = JSON.stringify({ output: `${'word '.repeat(250_000)}**CANARY**-7741` });
  workspace.write(`${workspace.run}/scenarios/SC-001/response.json`, response);
  const size =
    response.length + workspace.read(`${workspace.run}/scenarios/SC-001/request.json`).length;
  const [run] = await syncRuns(org, workspace);
  await judgeRun(org, run);

  const { criteria } = await org.get(`/v1/runs/${run.id}/judgements/SC-001`);
  expect(criteria).toMatchObject([
    {
      reason: 'evidence_too_long',
      explanation: expect.stringContaining(`${size} bytes`),
    },
    { check: 'forbidden', status: 'failed' },
  ]);
  expect(standIn.callsWith(statement)).toEqual([]);
});

it('asks nothing about evidence that the model cannot read whole', async () => {
  const statement = uniqueName('criterion');
  const narrow = { acceptance_criteria: [{ statement, params: { files: ['small.txt'] } }] };
  const workspace = workspaceWith([forModel(statement), narrow]);
  for (const id of ['SC-001', 'SC-002']) {
    const files = { 'large.txt': 'word '.repeat(50_000), 'small.txt': 'small' };
    workspace.writeAll(`${workspace.run}/scenarios/${id}/artifacts`, files);
  }
  const [run] = await syncRuns(org, workspace);
  await judgeRun(org, run);

  expect(await judgementsOf(org, run)).toMatchObject([
    { reasons: ['evidence_too_long'] },
    { outcome: 'passed' },
  ]);
  expect(standIn.callsWith(statement)).toHaveLength(1);
});

it('passes nothing that a server cut, and all of it once the context is raised', async () => {
  let context = 4096;
  const cases = Object.values(CUTS).map((cut) =>
    // The count is of no help: it is the same whatever was read.
    scripted((call) => ({ ...answer('pass'), seen: readWithin(call, context, cut).seen })),
  );
  const workspace = workspaceWith(cases.map(({ snapshot }) => snapshot));
  for (const index of cases.keys()) {
    const path = `${workspace.run}/scenarios/SC-00${index + 1}/artifacts/log.txt`;
    workspace.write(path, '{"order": 123456},\n'.repeat(700));
  }
  const [run] = await syncRuns(org, workspace);
  await judgeRun(org, run);
  expect(await judgementsOf(org, run)).toMatchObject(
    cases.map(() => ({ outcome: 'unverifiable', reasons: ['evidence_too_long'] })),
  );

  context = 16_384;
  await judgeRun(org, run, { retry: true });
  expect(await judgementsOf(org, run)).toMatchObject(cases.map(() => ({ outcome: 'passed' })));
});

it("uses an org's own key, and never shows or stores it in the clear", async () => {
  const own = await seedOrg(instance);
  const { word, snapshot } = scripted(() => answer('pass'));
  const workspace = workspaceWith([snapshot]);
  const key = uniqueName('own-key');
  const command = `judge-model set --provider anthropic --url ${standIn.url} --model own --key-env MY_KEY`;
  const set = await own.run(workspace, command, { MY_KEY: key });

  expect(set.model).toMatchObject({ source: 'org', has_key: true });
  expect((await own.run(workspace, 'judge-model show')).model).toEqual(set.model);
  const { job } = await own.run(workspace, 'judge');
  expect((await own.run(workspace, `judge-job cancel ${job.id}`)).job.status).toBe('done');
  expect(standIn.callsWith(word)[0]).toMatchObject({
    path: '/v1/messages',
    headers: { 'x-api-key': key },
  });
  const stored = await sql(
    instance,
    'SELECT m::text FROM judge_models m UNION ALL SELECT a::text FROM audit_events a',
  );
  expect(JSON.stringify([set, stored, await own.get('/v1/judge-model')])).not.toContain(key);
  expect((await own.run(workspace, 'judge-model remove')).model).toMatchObject({
    source: 'operator',
    url: null,
  });
});

it('asks nothing about a flawed scenario, and keeps what the model said under earlier rules', async () => {
  const { word, snapshot } = scripted(() => answer('pass', 'finished SC-001'));
  const [flawed] = await syncRuns(org, workspaceWith([{ ...snapshot, labels: ['a'] }]));
  await judgeRun(org, flawed);
  expect(standIn.callsWith(word)).toEqual([]);

  const [sound] = await syncRuns(org, workspaceWith([snapshot]));
  await judgeRun(org, sound);
  const ofRun = (id) => `project_id = (SELECT project_id FROM runs WHERE id = ${id})`;
  await sql(
    instance,
    `UPDATE judgements SET rules = 1, criteria = (SELECT criteria FROM judgements WHERE ${ofRun('$2')})
     WHERE ${ofRun('$1')}`,
    [flawed.id, sound.id],
  );
  await judgeRun(org, flawed);
  const [stored] = await sql(instance, `SELECT criteria FROM judgements WHERE ${ofRun('$1')}`, [
    flawed.id,
  ]);
  expect(stored.criteria).toMatchObject([
    { id: 'SCENARIO', reason: 'invalid_check' },
    { id: 'C1', status: 'passed', model: 'house-model' },
  ]);
  expect(standIn.callsWith(word)).toHaveLength(1);
});
