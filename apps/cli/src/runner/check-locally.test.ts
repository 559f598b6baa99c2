import { expect, it } from 'vitest';
import { PATTERN_TIME_LIMIT_MS } from '#core';
import { createPatternRunner } from './check-locally.js';

it("does not count the time that the process stood still against a pattern's limit", async () => {
  const pauses = [PATTERN_TIME_LIMIT_MS + 100];
  const task = {
    kind: 'regex',
    rule: 'last',
    turns: ['done'],
    reply: 'done',
    get pattern() {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauses.pop() ?? 0);
      return { source: 'done', flags: '' };
    },
  };
  expect(await createPatternRunner()(task)).toMatchObject({ kind: 'matched' });
});

it('stops a pattern that would never end', async () => {
  const reply = `${'a'.repeat(60)}c`;
  const task = {
    kind: 'regex',
    pattern: { source: '^(a+)+b', flags: '' },
    rule: 'last',
    turns: [reply],
    reply,
  };
  expect(await createPatternRunner()(task)).toEqual({ kind: 'timeout' });
});
