// The launcher runs on a fresh clone, before anything is installed or compiled. So it is plain
// JavaScript for Node 20, typed with JSDoc, and imports nothing but Node itself.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const DIST = join(ROOT, 'dist');
export const CLI_BUNDLE = join(DIST, 'rookery.mjs');
export const CLI_SCRIPT = join(DIST, 'rookery.cjs');
export const SERVER_MAIN = join(DIST, 'server/main.js');
export const PACKAGE_BINS = join(ROOT, 'node_modules/.bin');

/** The web UI is built last. */
export const IS_BUILT = existsSync(CLI_SCRIPT) && existsSync(join(DIST, 'web/index.html'));

/** An installed package may be in a folder that its user cannot write to, so it writes to CACHE. */
export const IS_INSTALLED = basename(dirname(ROOT)) === 'node_modules';
export const CACHE = IS_INSTALLED
  ? join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'rookery')
  : DIST;

export const COMPILE_CACHE = join(CACHE, 'compile-cache');
export const TOOLCHAIN = resolve(
  process.env.ROOKERY_TOOLCHAIN_DIR ||
    (IS_INSTALLED ? join(CACHE, 'toolchain') : join(ROOT, '.toolchain')),
);
