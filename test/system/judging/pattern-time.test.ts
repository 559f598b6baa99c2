import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { PATTERN_TIME_LIMIT_MS } from '#core';
import { ROOT, start } from '../../support/processes.ts';

/** The second pattern backtracks for a fraction of the limit, and then matches. */
const MATCH_SLOWLY = `
  import('./dist/libs/judging/src/work/pattern-threads.js').then(async ({ PatternThreads }) => {
    const { run } = new PatternThreads();
    const pattern = { source: '^(a+)+b|c$', flags: '' };
    const match = (reply) => run({ kind: 'regex', pattern, rule: 'last', turns: [reply], reply });
    await match('c');
    console.log('begins');
    console.log('ends as', (await match('a'.repeat(22) + 'c')).kind);
  });
  setInterval(() => {}, 1000);`;

it("does not count the time that a worker stood still against a pattern's limit", async () => {
  const { child, printed } = start(process.execPath, ['-e', MATCH_SLOWLY], { cwd: ROOT });
  onTestFinished(() => void child.kill('SIGKILL'));
  await printed(/begins/);
  await sleep(10);
  child.kill('SIGSTOP');
  await sleep(PATTERN_TIME_LIMIT_MS + 100);
  child.kill('SIGCONT');
  expect((await printed(/ends as (\w+)/))[1]).toBe('matched');
});
