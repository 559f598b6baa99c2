import { randomBytes } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { isRunning } from '../../apps/server/launcher/process-identity.js';
import { processesOf, sql } from '../support/instance.ts';
import { seedOrg } from '../support/seed-org.ts';
import { startOnOwnDisk } from '../support/own-disk.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { FIRST_DAY, syncAndGate } from './support/deployment.ts';
import { stopWithTest } from './support/servers.ts';

it('answers 503 on a full disk, and recovers by itself when there is room', async () => {
  const instance = await startOnOwnDisk();
  stopWithTest(instance);
  const org = await seedOrg(instance);
  const workspace = TestWorkspace.create().addRun();
  await org.run(workspace, 'sync');
  const before = processesOf(instance);
  onTestFinished(() => {
    for (const { pid } of Object.values(before).filter(isRunning)) process.kill(pid, 'SIGINT');
  });

  const makeRoom = await instance.fillDisk();
  workspace.write(`${workspace.run}/video.bin`, randomBytes(500_000));
  const refused = await org.cli(workspace, 'runs sync', { ROOKERY_RETRIES: '0' });
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('"unavailable"') });

  // More lines than the log's last block has room for.
  for (let request = 0; request < 50; request++) await org.get('/v1/meta');
  expect(isRunning(before.api)).toBe(true);

  // Postgres stops when it cannot write its journal, and cannot start until it can.
  const longWrite = "SELECT pg_logical_emit_message(true, 'test', repeat('x', 50000000))";
  await expect(sql(instance, longWrite)).rejects.toThrow('No space left');
  // It may win the race for room that it freed itself, and must then be stopped again.
  const afterWriting = (read) => () => sql(instance, longWrite).then(read, read);
  await expect
    .poll(afterWriting(() => instance.output.stderr))
    .toMatch(/(postgres stopped[^]*){2}/);
  await expect
    .poll(afterWriting(async () => (await org.request('GET', '/v1/me')).status))
    .toBe(503);

  await makeRoom();
  await expect.poll(async () => (await org.request('GET', '/readyz')).status).toBe(200);
  await org.run(workspace, 'runs sync --wait');
  expect(await syncAndGate(org)).toEqual(FIRST_DAY);

  await expect.poll(() => Object.values(processesOf(instance)).every(isRunning)).toBe(true);
  const after = Object.values(processesOf(instance));
  instance.child.kill();
  expect((await instance.ended).code).toBe(0);
  expect(after.filter(isRunning)).toEqual([]);
});
