import { readdirSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';

it('notices every change here and on the server, in runs that it had found unchanged', async () => {
  const instance = inject('instance');
  const org = await seedOrg(instance);
  const ids = ['deleted', 'edited', 'lost', 'same', 'shrunk'];
  const workspace = TestWorkspace.create();
  for (const id of ids) workspace.addRun({ id });
  const runs = `${workspace.agent}/runs`;
  const response = `${runs}/edited/scenarios/SC-001/response.json`;
  workspace.write(`${runs}/same/.env`, 'A=1');
  utimesSync(workspace.path(response), 1000, 1000);
  // Younger files are always read.
  await sleep(2100);

  const first = await org.run(workspace, 'runs sync --wait');
  const hosted = Object.fromEntries(first.runs.map((run) => [run.local_id, run.id]));
  const memory = readdirSync(workspace.path('cache/rookery')).find((name) => /json$/.test(name));
  const { hashed } = JSON.parse(workspace.read(`cache/rookery/${memory}`));
  expect(Object.keys(hashed).sort()).toEqual(ids.map((id) => `${runs}/${id}`));

  // The same size, inode and modification time.
  workspace.replace(response, 'I finished', 'I finishes');
  utimesSync(workspace.path(response), 1000, 1000);
  workspace.remove(`${runs}/shrunk/scenarios/SC-002/request.json`);
  await org.request('DELETE', `/v1/runs/${hosted.deleted}?confirm=deleted`);
  await sql(
    instance,
    'WITH lost AS (DELETE FROM run_revisions WHERE run_id = $1) DELETE FROM runs WHERE id = $1',
    [hosted.lost],
  );

  const { result, warnings } = await org.cli(workspace, 'runs sync');
  expect(result).toMatchObject({ ok: true, skipped: 2, skipped_deleted: 1 });
  expect(Object.fromEntries(result.runs.map((run) => [run.local_id, run.outcome]))).toEqual({
    edited: 'revised',
    lost: 'created',
    shrunk: 'revised',
  });
  expect(warnings).toMatchObject([{ code: 'never_sent', path: `${runs}/same/.env` }]);
});
