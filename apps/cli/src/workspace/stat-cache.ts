// Spares `runs sync` the reading of runs whose files have not changed since it hashed them.
import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, futimesSync, openSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { DRAFT_SUFFIX } from '#formats';
import { sha256 } from '#protocol/node';
import type { Remembered } from './sync-memory.js';
import type { Walked } from './walk.js';

/** Longer than the coarsest clock of a file system, and than a write that is under way. */
const SETTLED_AFTER_MS = 2000;

/** The time on one file system, whose clock need not be this machine's. */
export type Clock = Pick<Stats, 'dev' | 'ctimeMs'>;

export class StatCache {
  private clock: Clock | null | undefined;

  constructor(
    private readonly entries: Remembered['hashed'],
    private readonly readNow: () => Clock | null,
  ) {}

  has(path: string): boolean {
    return Object.hasOwn(this.entries, path);
  }

  /** The tree's digest, if these are the very files that were hashed. */
  recall(path: string, walked: Walked): string | null {
    const entry = this.entries[path];
    return entry?.stamp === stampOf(walked) ? entry.digest : null;
  }

  /** Runs `hash`. A file that changed just now could change again at the same time, so it is not noted. */
  note<Tree extends { ref: { digest: string } }>(
    path: string,
    walked: Walked,
    hash: () => Tree,
  ): Tree {
    // Before any file is read: every edit that the hash misses is then later than this.
    if (this.clock === undefined) this.clock = this.readNow();
    const now = this.clock;
    const tree = hash();
    const isSettled = ({ dev, ctimeMs }: Stats): boolean =>
      dev === now?.dev && ctimeMs < now.ctimeMs - SETTLED_AFTER_MS;
    if (walked.stats.every(isSettled)) {
      this.entries[path] = { stamp: stampOf(walked), digest: tree.ref.digest };
    }
    return tree;
  }
}

/** Null where nothing can be written. */
export function readClock(folder: string): Clock | null {
  const probe = join(folder, `.${randomUUID()}${DRAFT_SUFFIX}`);
  try {
    const descriptor = openSync(probe, 'wx');
    try {
      // Where this sets the change time back too, as on FAT, no file will seem old enough to trust.
      futimesSync(descriptor, 0, 0);
      return fstatSync(descriptor);
    } finally {
      closeSync(descriptor);
      rmSync(probe);
    }
  } catch {
    return null;
  }
}

/** The change time is what no editor, `touch` or archive can set back. */
function stampOf({ files, stats }: Walked): string {
  const numbers = new Float64Array(stats.length * 4);
  for (const [index, { ino, size, mtimeMs, ctimeMs }] of stats.entries()) {
    numbers.set([ino, size, mtimeMs, ctimeMs], index * 4);
  }
  const paths = files.map(({ path }) => path).join('\0');
  return sha256(sha256(new Uint8Array(numbers.buffer)) + paths);
}
