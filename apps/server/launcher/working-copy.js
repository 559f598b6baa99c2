// An install from a git URL holds only source. It cannot be built by a `prepare` script: with one,
// `npm install --global` leaves a link to a temporary clone that it then deletes.
import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CACHE, ROOT, TOOLCHAIN } from './paths.js';

/**
 * Starts a program from a copy of the source in the user's cache, which builds itself as a clone does.
 * @param {string} entry a file of the launcher
 */
export async function startWorkingCopy(entry) {
  // npm writes every file anew on an upgrade.
  const { ctimeMs } = statSync(join(ROOT, 'package.json'));
  const copy = join(CACHE, hash('sha256', `${ROOT}\n${ctimeMs}`).slice(0, 16));
  if (!existsSync(copy)) {
    console.error(
      `This install of Rookery is not built, as happens with a git URL. It is built once, in ${copy}, ` +
        'which takes minutes and needs the network. A tarball from `npm run package` starts at once.',
    );
    copySource(copy);
  }
  process.env.ROOKERY_TOOLCHAIN_DIR = TOOLCHAIN;
  await import(pathToFileURL(join(copy, 'apps/server/launcher', entry)).href);
}

/** @param {string} copy */
function copySource(copy) {
  const draft = `${copy}.${process.pid}`;
  mkdirSync(draft, { recursive: true });
  cpSync(ROOT, draft, { recursive: true });
  try {
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true });
    // Another start may have made it meanwhile.
    if (!existsSync(copy)) throw error;
  }
}
