import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readClock, StatCache } from './stat-cache.js';

const NOW = { dev: 1, ctimeMs: 100_000 };
const STATS = { dev: 1, ino: 7, size: 3, mtimeMs: 500, ctimeMs: 1000 };

function listing({ path = 'a.json', ...stats } = {}) {
  return { files: [{ path, size: 3 }], stats: [{ ...STATS, ...stats }], warnings: [] };
}

function noted(walked, now = NOW) {
  const cache = new StatCache({}, () => now);
  cache.note('run', walked, () => ({ ref: { digest: 'hashed' } }));
  return cache;
}

describe('the stat cache', () => {
  it('recalls the digest of the same files', () => {
    expect(noted(listing()).recall('run', listing())).toBe('hashed');
  });

  it.each([{ ino: 8 }, { size: 4 }, { mtimeMs: 501 }, { ctimeMs: 1000.001 }, { path: 'b.json' }])(
    'recalls nothing once a file has %o',
    (change) => {
      expect(noted(listing()).recall('run', listing(change))).toBeNull();
    },
  );

  it.each([
    ['changed just now', { ctimeMs: NOW.ctimeMs - 1999 }, NOW],
    ['is dated after the clock', { ctimeMs: NOW.ctimeMs + 1 }, NOW],
    ['is under the clock of another file system', { dev: 2 }, NOW],
    ['is where no clock can be read', {}, null],
  ])('does not note a file that %s', (_, stats, now) => {
    expect(noted(listing(stats), now).has('run')).toBe(false);
  });

  it('reads the clock before the files', () => {
    const order = [];
    const cache = new StatCache({}, () => (order.push('clock'), NOW));
    cache.note('run', listing(), () => (order.push('files'), { ref: { digest: 'hashed' } }));
    expect(order).toEqual(['clock', 'files']);
  });

  it("reads a file system's own clock, and leaves nothing behind", () => {
    const folder = mkdtempSync(join(tmpdir(), 'rookery-clock-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, 'earlier'), '');
    const earlier = statSync(join(folder, 'earlier'));
    const clock = readClock(folder);
    expect(clock.dev).toBe(earlier.dev);
    expect(clock.ctimeMs).toBeGreaterThanOrEqual(earlier.ctimeMs);
    expect(readdirSync(folder)).toEqual(['earlier']);
    expect(readClock(join(folder, 'absent'))).toBeNull();
  });
});
