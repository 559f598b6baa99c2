import { beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { sha256 } from '#protocol/node';
import { sql, superuserUrl, withConnection } from '../../support/instance.ts';
import { UTV } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { regex, syncRuns, workspaceWith } from '../judging/fixtures.ts';
import { searchIn, whenIndexed } from '../search/searching.ts';

const instance = inject('instance');
const RESULTS = { alpha: ['Pass'], beta: ['Fail', 'Pass', UTV], gamma: ['Fail', 'Fail'] };
let org;
let workspace;
let ids;

const listRuns = async () =>
  Object.fromEntries((await org.list(`${workspace.api}/runs`)).map((run) => [run.local_id, run]));

/** Their jobs appear at once, and so share a batch. */
const verifyAgain = (runIds) =>
  sql(
    instance,
    `WITH again AS (
       UPDATE run_revisions SET verification = 'pending' WHERE run_id = ANY ($1) RETURNING id, org_id
     ), a AS (DELETE FROM results WHERE revision_id IN (SELECT id FROM again)
     ), b AS (DELETE FROM findings WHERE revision_id IN (SELECT id FROM again))
     INSERT INTO outbox (id, org_id, topic, payload)
     SELECT gen_random_uuid(), org_id, 'run.verify', jsonb_build_object('revisionId', id)
     FROM (SELECT * FROM again ORDER BY id) ordered`,
    [runIds],
  );

beforeAll(async () => {
  org = await seedOrg(instance);
  workspace = TestWorkspace.create();
  for (const [id, results] of Object.entries(RESULTS)) workspace.addRun({ id, results });
  workspace.remove(`${workspace.agent}/runs/gamma/scenarios/SC-002/request.json`);
  ids = (await org.run(workspace, 'runs sync --wait')).runs.map(({ id }) => id);
});

it('keeps apart the rows of runs that are stored, verified and indexed together', async () => {
  const runs = await listRuns();
  expect(runs).toMatchObject({
    alpha: { verification: 'verified', findings: 0, totals: { planned: 1, passed: 1, failed: 0 } },
    beta: { totals: { planned: 3, passed: 1, failed: 1, unverifiable: 1 } },
    gamma: { verification: 'gaps', findings: 1, totals: { planned: 2, passed: 0, failed: 2 } },
  });
  expect(await org.list(`/v1/runs/${runs.gamma.id}/findings`)).toMatchObject([
    { code: 'file_missing', scenario_id: 'SC-002' },
  ]);
  await whenIndexed(org, workspace);
  for (const [name, results] of Object.entries(RESULTS)) {
    const { items } = await searchIn(org, workspace, name);
    expect(items.map((match) => match.run_id)).toEqual(results.map(() => runs[name].id));
  }
});

it('verifies the others when one run of a batch cannot be read', async () => {
  await whenIndexed(org, workspace);
  const response = workspace.read(`${workspace.agent}/runs/beta/scenarios/SC-001/response.json`);
  const shift = (by) =>
    sql(
      instance,
      `UPDATE blobs SET blob_offset = blob_offset + $1
       WHERE digest = decode($2, 'hex') AND project_id = (SELECT project_id FROM runs WHERE id = $3)`,
      [by, sha256(response), ids[0]],
    );
  const states = async () => {
    const runs = await listRuns();
    return Object.keys(RESULTS).map((name) => runs[name].verification);
  };
  await shift(1);
  await verifyAgain(ids);
  await expect.poll(states, { timeout: 60_000 }).toEqual(['verified', 'pending', 'gaps']);
  await shift(-1);
  await expect.poll(states, { timeout: 60_000 }).toEqual(['verified', 'verified', 'gaps']);
});

it('does not keep the rest of a batch waiting for a run that takes long', async () => {
  const [later] = await syncRuns(org, workspaceWith([regex('.')]));
  const stateOf = (id) => async () => (await org.get(`/v1/runs/${id}`)).verification;
  await withConnection(superuserUrl(instance), async (client) => {
    await client.query(
      `SELECT pg_advisory_lock(hashtextextended('verify:' || latest_id, 0)) FROM runs WHERE id = $1`,
      [ids[0]],
    );
    await verifyAgain([ids[0], later.id]);
    // Reading a pending run would make its job urgent.
    const isPending = async () =>
      (
        await sql(instance, 'SELECT verification FROM run_revisions WHERE run_id = $1', [later.id])
      )[0].verification === 'pending';
    await expect.poll(isPending, { timeout: 60_000 }).toBe(false);
    expect(await stateOf(ids[0])()).toBe('pending');
  });
  await expect.poll(stateOf(ids[0]), { timeout: 60_000 }).toBe('verified');
});

it('puts a job that failed before those that may be waiting for it', async () => {
  const [{ id }] = await sql(
    instance,
    `INSERT INTO outbox (id, org_id, topic, payload, priority)
     SELECT gen_random_uuid(), org_id, 'run.verify', '{}', 7 FROM runs WHERE id = $1 RETURNING id`,
    [ids[0]],
  );
  onTestFinished(() => sql(instance, 'DELETE FROM outbox WHERE id = $1', [id]));
  const read = () =>
    sql(instance, 'SELECT priority FROM outbox WHERE id = $1 AND last_error IS NOT NULL', [id]);
  await expect.poll(read).toEqual([{ priority: -1 }]);
});
