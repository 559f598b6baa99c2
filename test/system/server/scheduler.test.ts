// Fairness is shown by what happens before what, never by how long it takes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { sql, superuserUrl, withConnection } from '../../support/instance.ts';
import { AppFolder, orderOnce, receiptOf, shopWorld } from '../../support/receipts.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { addRun, regex, sendRuns, syncRuns, workspaceWith } from '../judging/fixtures.ts';

const BACKLOG = 30;

let instance, org, other;

beforeAll(async () => {
  const env = { ROOKERY_ALLOW_PRIVATE_URLS: 'true' };
  instance = await startSideInstance(inject('instance'), { env, workers: 0 });
  [org, other] = await Promise.all([seedOrg(instance), seedOrg(instance)]);
});
afterAll(() => instance.stop());

async function sendBacklog(owner) {
  const workspace = TestWorkspace.create();
  for (let n = 0; n < BACKLOG; n++) addRun(workspace, [regex('.')], { id: `run-${n}` });
  await sendRuns(owner, workspace);
  return workspace;
}

const pendingOf = (owner, path) => () => owner.list(`${path}?verification=pending&limit=100`);

async function placeOf(table, id) {
  const rows = await sql(instance, `SELECT id FROM ${table} ORDER BY verified_at`);
  return rows.findIndex((row) => row.id === id);
}

// First, since it starts the first worker.
it("verifies what a gate waits for before its own org's backlog", async () => {
  const { api } = await sendBacklog(org);
  const app = new AppFolder();
  for (let n = 0; n < BACKLOG; n++) app.addReceipts({ [n]: receiptOf(shopWorld(), orderOnce) });
  await org.run(app, 'twin sync --no-wait');

  const lastFirst = async (topic) =>
    (
      await sql(instance, 'SELECT payload FROM outbox WHERE topic = $1 ORDER BY due_at DESC', [
        topic,
      ])
    ).map(({ payload }) => payload.revisionId ?? payload.receiptId);
  const [[polled, pooled], [receipt]] = await Promise.all(
    ['run.verify', 'receipt.verify'].map(lastFirst),
  );
  const runOf = async (id) =>
    (await sql(instance, 'SELECT run_id FROM run_revisions WHERE id = $1', [id]))[0].run_id;
  await org.get(`/v1/runs/${await runOf(polled)}`);
  await org.get(`/v1/runs/${await runOf(pooled)}/readiness`);
  await org.get(`${app.api}/receipts?ids=${receipt}`);

  await instance.addWorker();
  await expect.poll(pendingOf(org, `${api}/runs`)).toEqual([]);
  await expect.poll(pendingOf(org, `${app.api}/receipts`)).toEqual([]);
  expect(await placeOf('run_revisions', polled)).toBeLessThan(BACKLOG / 2);
  expect(await placeOf('run_revisions', pooled)).toBeLessThan(BACKLOG / 2);
  expect(await placeOf('receipts', receipt)).toBeLessThan(BACKLOG / 2);
});

it("verifies an org's run while another's runs do not end, on two workers", async () => {
  await instance.addWorker();
  const [{ id }] = await sql(instance, 'SELECT id FROM orgs WHERE slug = $1', [org.slug]);
  const { api } = await withConnection(superuserUrl(instance), async (client) => {
    // No verification of the org can end without this lock.
    await client.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [`judging:${id}`]);
    const stuck = await sendBacklog(org);
    expect(await syncRuns(other, workspaceWith([regex('.')]))).toHaveLength(1);
    expect(await pendingOf(org, `${stuck.api}/runs`)()).toHaveLength(BACKLOG);
    return stuck;
  });
  await expect.poll(pendingOf(org, `${api}/runs`)).toEqual([]);
});

it("delivers an org's event ahead of another's many to a receiver that never answers", async () => {
  const paths = [];
  const server = createServer(({ url }, response) => {
    paths.push(url);
    if (url === '/alive') response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const sendTests = async (owner, path, length) => {
    const url = `http://127.0.0.1:${server.address().port}${path}`;
    const { id } = await owner.post('/v1/webhooks', { url });
    await Promise.all(Array.from({ length }, () => owner.post(`/v1/webhooks/${id}/test`, {})));
  };

  await sendTests(org, '/dead', 70);
  await sendTests(other, '/alive', 1);
  await expect.poll(() => paths).toContain('/alive');
  expect(paths.indexOf('/alive')).toBeLessThan(32);
});
