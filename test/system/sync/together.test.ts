import { beforeAll, expect, inject, it } from 'vitest';
import { sha256 } from '#protocol/node';
import { sql } from '../../support/instance.ts';
import { UTV } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { searchIn, whenIndexed } from '../search/searching.ts';

const instance = inject('instance');
const RESULTS = { alpha: ['Pass'], beta: ['Fail', 'Pass', UTV], gamma: ['Fail', 'Fail'] };
let org;
let workspace;
let ids;

const listRuns = async () =>
  Object.fromEntries((await org.list(`${workspace.api}/runs`)).map((run) => [run.local_id, run]));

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
  await sql(
    instance,
    `WITH again AS (
       UPDATE run_revisions SET verification = 'pending' WHERE run_id = ANY ($1) RETURNING id, org_id
     ), a AS (DELETE FROM results WHERE revision_id IN (SELECT id FROM again)
     ), b AS (DELETE FROM findings WHERE revision_id IN (SELECT id FROM again))
     INSERT INTO outbox (id, org_id, topic, payload)
     SELECT gen_random_uuid(), org_id, 'run.verify', jsonb_build_object('revisionId', id) FROM again`,
    [ids],
  );
  await expect.poll(states, { timeout: 60_000 }).toEqual(['verified', 'pending', 'gaps']);
  await shift(-1);
  await expect.poll(states, { timeout: 60_000 }).toEqual(['verified', 'verified', 'gaps']);
});
