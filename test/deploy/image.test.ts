// Runs the services of docker-compose.yml as plain processes: ours from the image's files, the
// others from conda-forge, with each address turned into a free loopback port.
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { DataDir } from '#local';
import { choosePostgresUser } from '../../apps/server/src/local/postgres-user.ts';
import { clientFor } from '../support/org.ts';
import { mustRun, ROOT, scratchFolder, start } from '../support/processes.ts';
import { regex, workspaceWith } from '../system/judging/fixtures.ts';
import { buildImage } from './build-image.ts';
import { readCompose } from './tools.ts';

const PATIENCE = { timeout: 60_000, interval: 500 };
/** Building installs the packages. */
const BUILD_MS = 1_200_000;
const running = [];
const ports = {};
let scratch;
let image;
let services;

const toLoopback = (text) =>
  text
    .replace(/[\w.]+:(\d{4})\b/g, (_, port) => `127.0.0.1:${ports[port]}`)
    .replace('/var/lib/garage', scratch);

const environmentOf = (name) =>
  Object.fromEntries(
    Object.entries(services[name].environment).map(([key, value]) => [key, toLoopback(value)]),
  );

function serve(command, args, options) {
  running.push(start(command, args, options).child);
}

function inImage(name, { command = services[name].command ?? [], env } = {}) {
  const [program, ...args] = [...(services[name].entrypoint ?? image.entrypoint), ...command];
  const variables = { ...image.env, ...environmentOf(name), ROOKERY_HOST: '127.0.0.1', ...env };
  return [program, args, { cwd: image.folder, env: variables }];
}

async function startPostgres() {
  const dataDir = new DataDir(scratch);
  const user = await choosePostgresUser(dataDir);
  const folder = dataDir.folder('postgres');
  const env = environmentOf('postgres');
  writeFileSync(join(folder, 'password'), env.POSTGRES_PASSWORD);
  await user.own(folder);
  const as = (program, words) => {
    const { command, args, ...ids } = user.wrap(program, ['-D', join(folder, 'data'), ...words]);
    return [command, args, { ...ids, cwd: '/' }];
  };
  await mustRun(...as('initdb', ['-Upostgres', '-Ascram-sha-256', `--pwfile=${folder}/password`]));
  const [program, ...settings] = services.postgres.command;
  serve(...as(program, [...settings, '-h', '127.0.0.1', '-p', `${ports[5432]}`, '-k', '']));
  const url = `postgres://postgres:${env.POSTGRES_PASSWORD}@127.0.0.1:${ports[5432]}`;
  await vi.waitFor(() => mustRun('pg_isready', ['-d', url]), PATIENCE);
  const script = join(ROOT, 'docker/init-postgres.sql');
  await mustRun('psql', [url, '-v', 'ON_ERROR_STOP=1', '-f', script], { env });
}

async function startStore() {
  const file = join(scratch, 'garage.toml');
  const settings = readFileSync(join(ROOT, 'docker/garage.toml'), 'utf8');
  writeFileSync(file, settings.split('\n').map(toLoopback).join('\n'));
  const env = { ...environmentOf('store'), GARAGE_CONFIG_FILE: file };
  serve('garage', ['server'], { env });
  await vi.waitFor(() => mustRun('garage', ['status'], { env }), PATIENCE);
}

beforeAll(async () => {
  scratch = process.env.TEST_SCRATCH = scratchFolder('image');
  chmodSync(scratch, 0o711);
  [image, { services }] = await Promise.all([buildImage(), readCompose()]);
  for (const port of [3900, 3901, 3903, 4100, 5432, 6379, 9464]) {
    ports[port] = await getPort({ host: '127.0.0.1' });
  }
  const [valkey, ...settings] = services.valkey.command;
  serve(valkey, [...settings, '--bind', '127.0.0.1', '--port', `${ports[6379]}`], { cwd: scratch });
  await Promise.all([startPostgres(), startStore()]);
  const [, probe, ...args] = services.valkey.healthcheck.test;
  const env = environmentOf('valkey');
  await vi.waitFor(() => mustRun(probe, ['-p', `${ports[6379]}`, ...args], { env }), PATIENCE);
}, BUILD_MS);

afterAll(async () => {
  for (const child of running.reverse()) {
    if (child.kill('SIGINT')) await once(child, 'close');
  }
  rmSync(scratch, { recursive: true, force: true });
}, BUILD_MS);

describe('the image', () => {
  it('does not run as root', () => {
    expect(image.user).toMatch(/^[1-9]\d*:/);
  });

  it("verifies, judges and backs up a run with docker-compose.yml's commands and settings", async () => {
    // Compose runs them again on every `up`.
    for (const name of ['init-store', 'migrate', 'init-store', 'migrate']) {
      await mustRun(...inImage(name));
    }
    const url = `http://127.0.0.1:${ports[4100]}`;
    serve(...inImage('api', { env: { PORT: `${ports[4100]}`, ROOKERY_METRICS_PORT: '' } }));
    serve(...inImage('worker', { env: { ROOKERY_METRICS_PORT: `${ports[9464]}` } }));
    for (const name of ['api', 'worker']) {
      const [, program, ...args] = services[name].healthcheck.test;
      await vi.waitFor(() => mustRun(program, args.map(toLoopback)), PATIENCE);
    }

    const command = ['bootstrap', '--org', 'acme', '--email', 'owner@example.test', '--json'];
    const owner = JSON.parse(await mustRun(...inImage('api', { command })));
    expect(owner.url).toBe(url);
    const org = clientFor(owner);
    const workspace = workspaceWith([regex('finished')]);
    const { runs } = await org.run(workspace, 'runs sync --wait');
    expect(runs).toMatchObject([{ verification: 'verified' }]);
    // A pattern runs on a thread, from a file of its own.
    expect((await org.run(workspace, 'judge')).totals.passed).toBe(1);
    expect((await org.run(workspace, `gate ${runs[0].id}`)).decision).toBe('pass');
    for (const path of ['/', '/docs', '/v1/cli/rookery.mjs']) {
      expect((await org.request('GET', path)).status, path).toBe(200);
    }

    const backup = join(scratch, 'backup');
    await mustRun(...inImage('owner', { command: ['backup', backup] }));
    expect(readdirSync(backup)).toContain('backup.json');
  });
});
