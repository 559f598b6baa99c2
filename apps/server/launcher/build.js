import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundleCli, bundleServer } from './bundle.js';
import { writeLicenses } from './licenses.js';
import { DIST, ROOT } from './paths.js';
import { ensure, runQuietly, stampedStep } from './steps.js';

const LOCK_FILE = join(ROOT, 'package-lock.json');
const GENERATED = join(ROOT, 'libs/platform/src/database/generated');

const BUILD_INPUTS = ['package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.build.json'];

const SERVER_SOURCES = [
  'apps/api',
  'apps/cli',
  'apps/server',
  'apps/worker',
  'libs',
  'prisma/schema',
];
const WEB_SOURCES = ['apps/web', 'libs/core', 'libs/protocol', 'libs/twin'];
const SOURCE_FILE = /\.(js|tsx?|prisma|css|html|svg)$/;

/** The web UI's folder in `dist`. */
const WEB = 'web';

/** TypeScript 7 builds ten times as fast. The linter and Nest's tools still need version 6. */
const COMPILER = 'node_modules/typescript-native/bin/tsc';

/** @param {NodeJS.ProcessEnv} env */
export async function ensureDependencies(env) {
  // npm leaves the lock file out of an install from a git URL.
  const verb = existsSync(LOCK_FILE) ? 'ci' : 'install';
  await ensure({
    title: 'Installing packages',
    isDone: isInstalled,
    perform: () => runQuietly('npm', [verb, '--ignore-scripts', '--include=dev'], env),
  });
}

/** @param {NodeJS.ProcessEnv} env */
export async function ensureDatabaseClient(env) {
  const mark = { file: join(GENERATED, '.rookery-stamp'), stamp: digestSources(['prisma/schema']) };
  await ensure(
    stampedStep('Generating the database client', mark, () => {
      rmSync(GENERATED, { recursive: true, force: true });
      // Generating needs no engine; naming any program as one stops Prisma from downloading it.
      runQuietly('prisma', ['generate', '--schema', 'prisma/schema'], {
        ...env,
        PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      });
    }),
  );
}

/** @param {NodeJS.ProcessEnv} env */
export async function ensureBuild(env) {
  const mark = { file: join(DIST, '.rookery-stamp'), stamp: digestSources(SERVER_SOURCES) };
  await ensure(
    stampedStep('Building', mark, () => {
      for (const name of existsSync(DIST) ? readdirSync(DIST) : []) {
        if (name !== WEB) rmSync(join(DIST, name), { recursive: true, force: true });
      }
      runQuietly('node', [COMPILER, '--project', 'tsconfig.build.json', '--noCheck'], env);
      writeLicenses([...bundleServer(), ...bundleCli()]);
    }),
  );
  await ensureWebBuild(env);
}

/** @param {NodeJS.ProcessEnv} env */
async function ensureWebBuild(env) {
  const mark = { file: join(DIST, WEB, '.rookery-stamp'), stamp: digestSources(WEB_SOURCES) };
  await ensure(
    stampedStep('Building the web UI', mark, () =>
      // Any other NODE_ENV, such as a test run's, would bundle React's development build.
      runQuietly('vite', ['build', 'apps/web'], { ...env, NODE_ENV: 'production' }),
    ),
  );
}

/** npm writes its own list of what is installed as the last step of an install. */
function isInstalled() {
  const list = join(ROOT, 'node_modules/.package-lock.json');
  if (!existsSync(list) || !existsSync(LOCK_FILE)) return false;
  const installed = readPackages(list);
  return Object.entries(readPackages(LOCK_FILE)).every(
    ([path, { version, optional }]) =>
      path === '' || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} file
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function readPackages(file) {
  return JSON.parse(readFileSync(file, 'utf8')).packages;
}

/**
 * @param {string[]} folders
 * @returns {string}
 */
function digestSources(folders) {
  const sources = folders
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((path) =>
        join(folder, path),
      ),
    )
    .filter((path) => SOURCE_FILE.test(path) && !/\.test\.ts$|\/generated\//.test(path));
  const digest = createHash('sha256');
  for (const path of [...BUILD_INPUTS, ...sources.sort()]) {
    digest.update(path).update(readFileSync(join(ROOT, path)));
  }
  return digest.digest('hex');
}
