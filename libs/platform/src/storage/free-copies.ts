import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MIB } from '#protocol';

/** Below this, a collection would cost more time than the memory is worth. */
const LARGE_FILE_BYTES = 8 * MIB;

export function isLargeFile({ size }: { size: number }): boolean {
  return size >= LARGE_FILE_BYTES;
}

/**
 * Reading a file makes several copies of it, and V8 lets hundreds of megabytes of spent ones pile
 * up. If any of these files is large, this has them collected now.
 */
export function freeCopiesOf(files: readonly { size: number }[]): void {
  if (!files.some(isLargeFile)) return;
  // V8 keeps the text of the last match of any pattern, which may be a whole file.
  /^/.test('');
  setFlagsFromString('--expose-gc');
  // Only this flavour also gives the freed pages back to the system.
  runInNewContext("gc({ type: 'major', execution: 'sync', flavor: 'last-resort' })");
}
