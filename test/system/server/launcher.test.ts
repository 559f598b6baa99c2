import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { isRunning } from '../../../apps/server/launcher/process-identity.js';
import {
  processesOf,
  readDataFile,
  serviceVariables,
  startInstance,
} from '../../support/instance.ts';
import { clientFor } from '../../support/org.ts';
import { ROOT, scratchFolder, start, startBin } from '../../support/processes.ts';
import { TestWorkspace } from '../../support/workspace.ts';

const tokenIn = (text) => /ROOKERY_TOKEN=(\S+)/.exec(text)?.[1];
const survivors = (processes) => Object.values(processes).filter(isRunning);

// These follow one instance through its life, in order.
describe('rookery-server up', () => {
  const workspace = TestWorkspace.create().addRun();
  let instance;
  let token;

  const listRuns = () => clientFor({ url: instance.url, token }).list(`${workspace.api}/runs`);

  beforeAll(async () => {
    instance = await startInstance();
    token = tokenIn(instance.output.stdout);
  });
  afterAll(() => instance.stop());

  it('prints commands that sync the example when they are pasted', async () => {
    const [, block] = /terminal:\n\n([^]+?)\n\n/.exec(instance.output.stdout);
    // A copy of the example, so that the test leaves nothing in the checkout.
    const copy = scratchFolder('example');
    const pasted = block.replace(/^ *cd (.+)$/m, `cp -R $1/. ${copy} && cd ${copy}`);
    const env = { ROOKERY_HOME: scratchFolder('home') };
    const ran = await start('sh', ['-ec', pasted], { cwd: ROOT, env }).ended;
    expect(ran).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Sent 2 runs[^]*verified/),
    });
  });

  it('keeps every service on loopback and its secrets private', () => {
    const { DATABASE_URL, REDIS_URL, S3_ENDPOINT } = serviceVariables(instance);
    const hosts = [instance.url, DATABASE_URL, REDIS_URL, S3_ENDPOINT].map(
      (url) => new URL(url).hostname,
    );
    expect(new Set(hosts)).toEqual(new Set(['127.0.0.1']));
    for (const name of ['secrets.json', 'instance.json']) {
      expect(statSync(join(instance.dataDir, name)).mode & 0o777).toBe(0o600);
    }
    expect(readDataFile(instance, '.gitignore')).toBe('*\n');
  });

  it('shares nothing with an instance beside it', async () => {
    const other = clientFor({ url: inject('instance').url, token });
    expect((await other.request('GET', '/v1/projects')).status).toBe(401);
  });

  it('refuses a folder or a port that is in use, and says what to set', async () => {
    const up = (env) => startBin('rookery-server', ['up'], { env }).ended;
    const [folder, port] = await Promise.all([
      up({ PORT: '0', ROOKERY_DATA_DIR: instance.dataDir }),
      up({ PORT: new URL(instance.url).port, ROOKERY_DATA_DIR: scratchFolder('data') }),
    ]);
    expect(folder).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    expect(port).toMatchObject({ code: 1, stderr: expect.stringContaining('Set PORT') });
  });

  it('keeps acknowledged data when every process is killed', async () => {
    await clientFor({ url: instance.url, token }).run(workspace, 'runs sync');
    const processes = processesOf(instance);
    instance.child.kill('SIGKILL');
    for (const { pid } of survivors(processes)) process.kill(pid, 'SIGKILL');
    await instance.ended;

    instance = await startInstance({ dataDir: instance.dataDir });
    expect(survivors(processes)).toEqual([]);
    expect(tokenIn(instance.output.stdout)).toBeUndefined();
    await expect.poll(listRuns).toMatchObject([{ verification: 'verified' }]);
  });

  it('stops every process on SIGTERM', async () => {
    const processes = processesOf(instance);
    expect(Object.keys(processes).sort()).toEqual([
      'api',
      'garage',
      'postgres',
      'valkey',
      'worker',
    ]);
    expect((await instance.stop()).code).toBe(0);
    expect(survivors(processes)).toEqual([]);
  });
});

describe('one role by itself', () => {
  it('names every bad setting at once, and none of their values', async () => {
    const env = { DATABASE_URL: 'mysql://user:hunter2@db/x', ROOKERY_MAX_NESTING: 'deep' };
    const { code, stderr } = await startBin('rookery-server', ['api'], { env }).ended;
    expect(code).toBe(1);
    for (const name of ['DATABASE_URL', 'REDIS_URL', 'S3_BUCKET', 'ROOKERY_MAX_NESTING']) {
      expect(stderr).toContain(`  ${name}: `);
    }
    expect(stderr).not.toMatch(/hunter2|deep/);
  });
});
