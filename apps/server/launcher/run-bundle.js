// Compiling the CLI is a large part of its start, and Node 20 has no compile cache. So its CommonJS
// bundle is run as a script, whose compiled form V8 can save.
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { COMPILE_CACHE } from './paths.js';

/** @param {string} bundle a CommonJS file */
export function runBundle(bundle) {
  // V8 checks little more than the source's length, so the name says which build it is of.
  const { ino, ctimeMs } = statSync(bundle);
  const cache = join(COMPILE_CACHE, `rookery.${ino}.${ctimeMs}.${process.version}`);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const source = `(function (require, __filename) {${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  // On exit, it also holds the functions that were compiled on first use.
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', () => save(cache, script.createCachedData()));
  }
  script.runInThisContext()(createRequire(bundle), bundle);
}

/**
 * @param {string} file
 * @param {Buffer} bytes
 */
function save(file, bytes) {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(COMPILE_CACHE, { recursive: true });
    writeFileSync(draft, bytes);
    renameSync(draft, file);
  } catch {
    // A folder that cannot be written to only makes the next start slower.
  }
}
