import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { TOOLCHAIN } from '../../apps/server/launcher/paths.js';
import { READY } from '../support/instance.ts';
import { mustRun, ROOT, scratchFolder, start, USER_NODE } from '../support/processes.ts';

/** An install from a git URL fetches the build tools and builds on its first start. */
const PATIENCE_MS = 1_200_000;

let scratch;

beforeAll(() => {
  scratch = process.env.TEST_SCRATCH = scratchFolder('package');
  chmodSync(scratch, 0o711);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }), PATIENCE_MS);

/** Installs globally, for a user with an empty cache. */
async function install(spec) {
  const [prefix, home] = [scratchFolder('prefix'), scratchFolder('home')];
  const flags = ['--global', '--prefix', prefix, '--ignore-scripts', '--no-audit'];
  await mustRun('npm', ['install', ...flags, spec], { cwd: scratch });
  const folder = join(prefix, 'lib/node_modules/rookery');

  /** It runs until it ends, or the test does. */
  function run(commandLine, { cwd = home, env } = {}) {
    const [bin, ...args] = commandLine.split(' ');
    const running = start(USER_NODE, [join(prefix, 'bin', bin), ...args], {
      cwd,
      env: { XDG_CACHE_HOME: home, ROOKERY_HOME: home, ROOKERY_TOOLCHAIN_DIR: '', ...env },
    });
    onTestFinished(async () => {
      running.child.kill();
      await running.ended;
    }, PATIENCE_MS);
    return running;
  }

  function copyExample() {
    const copy = scratchFolder('example');
    cpSync(join(folder, 'examples/library-desk'), copy, { recursive: true });
    return copy;
  }

  return { folder, cache: join(home, 'rookery'), run, copyExample };
}

async function expectLocalUi({ run, copyExample }) {
  const ui = run('rookery ui --local', { cwd: copyExample() });
  const [url] = await ui.printed(/http:\S+(?=\n)/);
  const { pathname, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('secret')}` };
  const read = (path) => fetch(new URL(path, url), { headers });

  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await read(pathname)).text());
  expect((await read(script)).headers.get('content-type')).toContain('javascript');
  expect((await (await read('/v1/projects/library-desk/runs')).json()).items).toHaveLength(2);
}

async function expectMainJob({ run, copyExample }) {
  // The checkout's services save a download.
  const server = run('rookery-server up', { env: { PORT: '0', ROOKERY_TOOLCHAIN_DIR: TOOLCHAIN } });
  const [, url] = await server.printed(READY);
  const [, token] = /ROOKERY_TOKEN=(\S+)/.exec(server.output.stdout);
  const options = { cwd: copyExample(), env: { ROOKERY_URL: url, ROOKERY_TOKEN: token } };
  const rookery = (args) => run(`rookery ${args}`, options).ended;

  expect((await rookery('runs sync --wait')).stdout).toMatch(/Sent 2 runs[^]*verified/);
  expect(await rookery('gate')).toMatchObject({ code: 0 });
  expect(await rookery('gate 2026-11-03T09-00-00Z')).toMatchObject({ code: 2 });
  expect(await (await fetch(url)).text()).toContain('<script');
  expect((await fetch(`${url}/v1/cli/rookery.mjs`)).status).toBe(200);

  const reference = await (await fetch(`${url}/docs`)).text();
  const assets = [...reference.matchAll(/(?:src|href)="(\.[^"]+)"/g)].map(([, path]) => path);
  expect(assets).toContain('./docs/swagger-ui-bundle.js');
  for (const path of assets) expect((await fetch(new URL(path, url))).status, path).toBe(200);
  expect(server.output.stderr).not.toMatch(/Installing|Building/);
}

describe('installed from `npm pack`', { timeout: PATIENCE_MS }, () => {
  let installed;
  beforeAll(async () => {
    const args = ['run', '--silent', 'package', '--', '--pack-destination', scratch];
    installed = await install(join(scratch, await mustRun('npm', args, { cwd: ROOT })));
  });

  it('brings no other package, and has the licences of those that it bundles', () => {
    const read = (path) => readFileSync(join(installed.folder, 'dist', path), 'utf8');
    expect(existsSync(join(installed.folder, 'node_modules'))).toBe(false);
    expect(read('licenses.md')).toMatch(/## commander .*\n\n[^#]*Permission is hereby granted/);
    expect(read('licenses.md')).toMatch(/## @nestjs\/core [^]*## swagger-ui-dist /);
    expect(read('web/licenses.md')).toContain('## react ');
  });

  it('runs the CLI and its pages with no set-up', async () => {
    expect(await installed.run('rookery --help').ended).toMatchObject({ code: 0, stderr: '' });
    await expectLocalUi(installed);
    expect(readdirSync(installed.cache)).toEqual(['compile-cache']);
  });

  it('serves, syncs and gates, and writes nothing into its own folder', async () => {
    const listFiles = () => readdirSync(installed.folder, { recursive: true });
    const before = listFiles();
    await expectMainJob(installed);
    expect(listFiles()).toEqual(before);
  });
});

describe('installed from a git URL', { timeout: PATIENCE_MS }, () => {
  let installed;
  beforeAll(async () => {
    const clone = scratchFolder('clone');
    await mustRun('git', ['clone', ROOT, clone]);
    installed = await install(`git+file://${clone}`);
    rmSync(clone, { recursive: true });
  });

  it('says that it builds itself, once, and fetches no service for the CLI', async () => {
    const first = await installed.run('rookery --help').ended;
    expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('is not built') });
    expect(await installed.run('rookery --help').ended).toMatchObject({ code: 0, stderr: '' });
    await expectLocalUi(installed);
    expect(existsSync(join(installed.cache, 'toolchain/services'))).toBe(false);
  });

  it('serves, syncs and gates', () => expectMainJob(installed));
});
