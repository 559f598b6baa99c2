import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { scratchFolder } from '../../support/processes.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { runFiles } from '../../support/rook-files.ts';
import { gatedProject, runId } from '../gate/gating.ts';
import { connect, CREDIT, openBooks } from './books.ts';
import { startReceiver } from './receiver.ts';

const folder = scratchFolder();
let instance, db;

beforeAll(async () => {
  instance = await startSideInstance(inject('instance'), {
    env: { ROOKERY_ALLOW_PRIVATE_URLS: 'true', ROOKERY_STARTING_CREDITS: '12.5' },
  });
  db = connect(instance);
});
afterAll(async () => {
  await db?.onApplicationShutdown();
  await instance?.stop();
});

const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

describe('a webhook', () => {
  it('gets a signed event at a threshold, again with the same id until it takes it', async () => {
    const books = await openBooks(instance, db);
    const { url, received } = await startReceiver([500]);
    const { webhook } = await books.api.run(folder, `webhook add ${url}`);
    await books.setBudget('/v1/projects/shop/budget', { limit: 10 });
    await books.spend(8 * CREDIT);

    await expect
      .poll(() => books.api.list(`/v1/webhooks/${webhook.id}/deliveries`))
      .toMatchObject([{ state: 'delivered', attempts: 2, last_status: 204, last_error: null }]);
    expect(received).toHaveLength(2);
    expect(received[1].headers['webhook-id']).toBe(received[0].headers['webhook-id']);
    expect(verify(webhook.secret, received[1])).toMatchObject({
      type: 'budget.threshold',
      data: {
        version: 1,
        org: books.slug,
        threshold: 80,
        budget: { subject_name: 'shop', spent: 8 },
      },
    });
  });

  it('gets only the events that it asked for, and a failed one again on request', async () => {
    const books = await openBooks(instance, db);
    const { url, received } = await startReceiver([410]);
    const { id } = await books.api.post('/v1/webhooks', { url, events: ['credits.exhausted'] });
    await books.setBudget('/v1/budgets/org', { limit: 10 });
    await books.spend(9 * CREDIT);
    await books.reserve('large', 5000 * CREDIT);

    await expect
      .poll(() => books.api.list(`/v1/webhooks/${id}/deliveries`))
      .toMatchObject([{ type: 'credits.exhausted', state: 'failed', next_attempt_at: null }]);
    const { deliveries } = await books.api.run(folder, `webhook deliveries ${id}`);
    const { delivery } = await books.api.run(folder, `webhook retry ${id} ${deliveries[0].id}`);
    expect(delivery).toMatchObject({ state: 'delivered', attempts: 2 });
    expect(received).toHaveLength(2);
  });

  it('is tested from the CLI, which says why an event did not arrive', async () => {
    const { api } = await openBooks(instance, db);
    const { url, received } = await startReceiver([307, 'hang up']);
    const { id } = await api.post('/v1/webhooks', { url });

    expect(await api.text(folder, `webhook test ${id}`)).toMatchObject({
      code: 1,
      stdout: 'Not delivered. The receiver answered 307. Redirects are not followed.\n',
    });
    expect((await api.cli(folder, `webhook test ${id}`)).result.delivery).toMatchObject({
      state: 'failed',
      last_status: null,
      last_error: expect.stringMatching(/^No answer: /),
    });
    expect(received.map(({ path }) => path)).toEqual(['/hook', '/hook']);
  });

  it('signs with a new secret after a rotation, and keeps none in the clear', async () => {
    const { api, orgId } = await openBooks(instance, db);
    const { url, received } = await startReceiver();
    const add = () =>
      api.request('POST', '/v1/webhooks', { body: { url }, headers: { 'idempotency-key': 'add' } });
    const first = (await add()).body;
    expect((await add()).body).toEqual(first);
    const { webhook } = await api.run(folder, `webhook rotate ${first.id}`);
    await api.run(folder, `webhook test ${first.id}`);

    expect(verify(webhook.secret, received[0]).type).toBe('webhook.test');
    expect(() => verify(first.secret, received[0])).toThrow('No matching signature');
    const shown = [await api.run(folder, 'webhook list')];
    for (const table of ['webhooks', 'idempotent_writes', 'audit_events']) {
      shown.push(await sql(instance, `SELECT * FROM ${table} WHERE org_id = $1`, [orgId]));
    }
    expect(JSON.stringify(shown)).not.toContain('whsec_');

    await api.run(folder, `webhook remove ${first.id}`);
    expect(await api.list('/v1/webhooks')).toEqual([]);
  });

  it("is refused when it is malformed, repeated or one too many, and is no other org's", async () => {
    const { api } = await openBooks(instance, db);
    const { url } = await startReceiver();
    const add = async (body) => (await api.request('POST', '/v1/webhooks', { body })).body;
    const { id } = await add({ url });

    expect((await add({ url })).code).toBe('webhook_exists');
    expect((await add({ url: 'not a URL' })).code).toBe('invalid_request');
    expect((await add({ url: `${url}/x`, events: ['budget.typo'] })).code).toBe('invalid_request');
    for (let n = 1; n < 10; n++) await add({ url: `${url}/${n}` });
    expect((await add({ url: `${url}/10` })).code).toBe('too_many_webhooks');

    const stranger = (await openBooks(instance, db)).api;
    expect((await stranger.request('POST', `/v1/webhooks/${id}/test`)).status).toBe(404);
    expect((await stranger.request('DELETE', `/v1/webhooks/${id}`)).status).toBe(404);
  });

  it('cannot name a private address unless the operator allows it', async () => {
    const org = await seedOrg(inject('instance'));
    const { url } = await startReceiver();
    const { body } = await org.request('POST', '/v1/webhooks', { body: { url } });
    expect(body.code).toBe('url_not_allowed');
  });
});

describe("a project's events", () => {
  const at = (letter, branch = 'main') => ({
    commit: letter.repeat(40),
    branch,
    default_branch: 'main',
    pull_request: branch !== 'main',
  });

  /** A webhook, and what it has been owed so far. An event is owed by the time its cause is answered. */
  async function listen(org, request) {
    const { url, received } = await startReceiver();
    const webhook = await org.post('/v1/webhooks', { url, ...request });
    const owed = async () =>
      (await org.list(`/v1/webhooks/${webhook.id}/deliveries`)).map(({ type }) => type).reverse();
    const bodies = () => received.map((one) => verify(webhook.secret, one));
    return { owed, bodies };
  }

  async function openTeam() {
    const org = await seedOrg(instance);
    const project = await gatedProject(org);
    let day = 0;
    const gateCommit = async (results, git, request = {}) => {
      if (results) await project.send(results, { id: runId(++day), git });
      const checkout = {
        ci: false,
        commit: git.commit,
        changes: git.changes,
        committed_at: null,
        tracked: false,
      };
      return org.post(`${project.api}/decisions`, { checkout, ...request });
    };
    return { org, project, gateCommit };
  }

  it("do not tell of a pass of someone's uncommitted edits", async () => {
    const { org, gateCommit } = await openTeam();
    const { owed } = await listen(org, { events: ['gate.passed'] });
    const edited = { ...at('a', 'fix'), changes: 'e'.repeat(64) };
    expect((await gateCommit(['Pass'], edited)).decision).toBe('pass');
    expect(await owed()).toEqual([]);
  });

  it('tell each change of a verdict once, and never pass a part for the whole', async () => {
    const { org, project, gateCommit } = await openTeam();
    const all = await listen(org, { events: ['gate.blocked', 'gate.passed', 'gate.partial'] });
    const blocks = await listen(org, { events: ['gate.blocked'] });
    const asReleased = await listen(org, {});
    const git = at('a', 'fix');

    const blocked = await gateCommit(['Pass', 'Fail'], git);
    await Promise.all([gateCommit(null, git), gateCommit(null, git)]);
    await gateCommit(null, git, { only: ['SC-001'] });
    await gateCommit(null, git);
    expect(await all.owed()).toEqual(['gate.blocked', 'gate.partial']);

    await project.setPolicy({ min_pass_rate: 0.5 });
    await Promise.all([gateCommit(null, git), gateCommit(null, git)]);
    await project.setPolicy({ min_pass_rate: 1 });
    await gateCommit(null, git);
    expect((await all.owed()).slice(2)).toEqual(['gate.passed', 'gate.blocked']);
    expect(await blocks.owed()).toEqual(['gate.blocked', 'gate.blocked']);
    expect(await asReleased.owed()).toEqual([]);

    await expect.poll(() => blocks.bodies().length).toBe(2);
    const { data } = blocks.bodies().find((one) => one.data.decision_id === blocked.id);
    expect(data).toMatchObject({
      version: 1,
      org: org.slug,
      project: { id: project.id },
      url: blocked.url,
      commit: git.commit,
      branch: 'fix',
      exit_code: 2,
      message: expect.stringMatching(/blocked commit a{12} of fix[^]*1 of 2.\nfailed: SC-002$/),
    });
    expect(data.reasons).toEqual([
      { code: 'failed', agent: 'helper', profile: expect.any(String), scenario_id: 'SC-002' },
    ]);
  });

  it('tell a regression of the default branch once, and a removal that waits for an admin', async () => {
    const { org, gateCommit } = await openTeam();
    const { owed, bodies } = await listen(org, {
      events: ['regression.found', 'retirement.needed'],
    });
    await gateCommit(['Fail', 'Pass'], at('0'));
    await gateCommit(['Pass', 'Pass'], at('a'));
    await gateCommit(null, at('0'));
    await gateCommit(['Fail', 'Fail'], at('b', 'try'));
    expect(await owed()).toEqual([]);

    await gateCommit(['Pass', 'Fail'], at('c'));
    await gateCommit(['Pass', 'Fail'], at('d'));
    expect(await owed()).toEqual(['regression.found']);
    await gateCommit(['Pass', 'Pass'], at('e'));
    await gateCommit(['Pass', 'Fail'], at('f'));
    await gateCommit(['Pass'], at('1', 'trim'));
    await gateCommit(['Pass'], at('2', 'trim'));
    expect(await owed()).toEqual(['regression.found', 'regression.found', 'retirement.needed']);
    await expect
      .poll(() => bodies().map(({ data }) => data.scenarios))
      .toMatchObject(Array(3).fill([{ agent: 'helper', scenario_id: 'SC-002' }]));
  });

  it('tell once that the pass rate fell, where no one scenario is to blame', async () => {
    const { org, project, gateCommit } = await openTeam();
    const { owed, bodies } = await listen(org, { events: ['regression.found'] });
    const failing = (count) => Array.from({ length: 30 }, (_, n) => (n < count ? 'Fail' : 'Pass'));
    await gateCommit(failing(0), at('a'));
    await gateCommit(failing(0), at('b'));
    await project.setPolicy({ max_regression: 0.1 });

    const { reasons } = await gateCommit(failing(22), at('c'));
    expect(reasons).toMatchObject([{ code: 'regressed', scenario_id: null }]);
    expect(await gateCommit(failing(24), at('d'))).toMatchObject({ exit_code: 2 });
    expect(await owed()).toEqual(['regression.found']);
    await expect.poll(bodies).toMatchObject([
      {
        data: {
          message: expect.stringMatching(/commit c{12} of main: the pass rate fell$/),
          scenarios: [{ agent: 'helper', scenario_id: null }],
        },
      },
    ]);
  });

  it('tell once that a result waits for a review', async () => {
    const { org, project } = await openTeam();
    const { owed, bodies } = await listen(org, { events: ['review.needed'] });
    const acceptance_criteria = [
      { statement: 'It says so.', check: 'regex', params: { pattern: 'never said' } },
    ];
    const run = await project.sendFiles(
      runFiles({ results: [{ criteria: ['Pass'], snapshot: { acceptance_criteria } }] }),
    );
    await org.post(`/v1/runs/${run.id}/judge-jobs`);
    await expect
      .poll(bodies)
      .toMatchObject([{ data: { run_id: run.id, open: 1, results: [{ scenario_id: 'SC-001' }] } }]);

    await org.post(`/v1/runs/${run.id}/judge-jobs`);
    await expect
      .poll(() => sql(instance, `SELECT id FROM outbox WHERE topic = 'reviews.announce'`))
      .toEqual([]);
    expect(await owed()).toEqual(['review.needed']);
  });

  it('of a restricted project reach only a webhook that names it', async () => {
    const { org, project, gateCommit } = await openTeam();
    const other = await gatedProject(org);
    await org.request('PATCH', project.api, { body: { restricted: true } });
    const wide = await listen(org, { events: ['gate.passed'] });
    const named = await listen(org, { projects: [project.id] });

    await gateCommit(['Pass'], at('a'));
    await other.decide(await other.send(['Pass']));
    for (const [{ owed, bodies }, { id }] of [
      [wide, other],
      [named, project],
    ]) {
      expect(await owed()).toEqual(['gate.passed']);
      await expect.poll(bodies).toMatchObject([{ data: { project: { id } } }]);
    }
  });

  it('are not for a token that may not read the evidence', async () => {
    const org = await seedOrg(instance);
    const { secret: token } = await org.post('/v1/tokens', {
      name: 'money',
      scopes: ['credits:manage'],
      all_projects: true,
    });
    const { url } = await startReceiver();
    const add = async (events) =>
      (
        await org.request('POST', '/v1/webhooks', {
          headers: { authorization: `Bearer ${token}` },
          body: { url, events },
        })
      ).status;
    expect([await add(['gate.blocked']), await add(['budget.threshold'])]).toEqual([403, 201]);
  });

  it('leave the decision as it is when they cannot be stored', async () => {
    const { org, gateCommit } = await openTeam();
    const { owed } = await listen(org, { events: ['gate.passed'] });
    await sql(
      instance,
      'ALTER TABLE webhook_deliveries ADD CONSTRAINT broken CHECK (false) NOT VALID',
    );
    const decision = await gateCommit(['Pass'], at('a')).finally(() =>
      sql(instance, 'ALTER TABLE webhook_deliveries DROP CONSTRAINT broken'),
    );
    expect(await org.get(`/v1/decisions/${decision.id}`)).toMatchObject({ decision: 'pass' });
    expect(await owed()).toEqual([]);
    await gateCommit(null, at('a'));
    expect(await owed()).toEqual(['gate.passed']);
  });

  it('go to Slack as text, at a URL that is never shown or stored in the clear', async () => {
    const { org, project, gateCommit } = await openTeam();
    const receiver = await startReceiver([
      [200, 'ok'],
      [410, 'channel_is_archived'],
    ]);
    const url = `${receiver.url}/services/T0/B0/unguessable`;
    const add = `webhook add ${url} --events gate.blocked --format slack --project ${project.id}`;
    const { webhook } = await org.run(folder, add);
    expect(webhook).toMatchObject({ format: 'slack', secret: null, project_ids: [project.id] });

    const decision = await gateCommit(['Fail'], at('a', '<!channel>@here'));
    await expect.poll(() => receiver.received.length).toBe(1);
    const [{ path, body }] = receiver.received;
    expect(path).toBe(new URL(url).pathname);
    expect(JSON.parse(body).text).toContain('blocked commit aaaaaaaaaaaa of ‹!channel›＠here');
    expect(body.match(/<.*?>/g)).toEqual([`<${decision.url}|Open in Rookery>`]);

    const tested = await org.text(folder, `webhook test ${webhook.id}`);
    expect(tested.stdout).toContain('answered 410 (channel_is_archived).');
    const again = await org.request('POST', '/v1/webhooks', { body: { url, format: 'slack' } });
    expect(again.body.code).toBe('webhook_exists');
    const rotated = await org.request('POST', `/v1/webhooks/${webhook.id}/rotate`);
    expect(rotated.body.code).toBe('invalid_request');
    const shown = [webhook, await org.list('/v1/webhooks')];
    for (const table of ['webhooks', 'webhook_deliveries', 'idempotent_writes', 'audit_events']) {
      shown.push(await sql(instance, `SELECT * FROM ${table}`));
    }
    expect(JSON.stringify(shown)).not.toContain('unguessable');
  });
});

describe('ROOKERY_STARTING_CREDITS', () => {
  it('is what a new org has', async () => {
    const { api } = await openBooks(instance, db);
    expect((await api.get('/v1/credits')).balance).toBe(12.5);
  });
});
