import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { describeTopic, runSubscribers, slotsOfOneOrg } from './subscribers.js';

const jobs = [{ id: 'a' }, { id: 'b' }];
const run = (...handles) =>
  runSubscribers(
    handles.map((handleAll) => ({ handleAll })),
    jobs,
  );

it('lets every subscriber finish before it reports that one failed', async () => {
  const handled = [];
  const broken = () => {
    throw new Error('It broke.');
  };
  const slow = async ([{ id }]) => void handled.push(await setImmediate(id));
  await expect(run(broken, slow)).rejects.toThrow('It broke.');
  expect(handled).toEqual(['a']);
});

it('keeps a job while any subscriber wants another turn for it', async () => {
  const done = async () => undefined;
  const again = (againInMs) => async () => ({ againInMs });
  expect(await run(done, done)).toBeUndefined();
  expect(await run(done, again(500), again(0))).toEqual({ againInMs: 0 });
});

it('gives a batch only to a topic whose handlers all take one', () => {
  const batching = { concurrency: 4, orgConcurrency: Infinity, batchSize: 50, kind: 'background' };
  const plain = { ...batching, batchSize: 1, kind: 'ordinary' };
  expect(describeTopic('t', [batching])).toMatchObject({ batchSize: 50, kind: 'background' });
  expect(describeTopic('t', [batching, plain])).toMatchObject({ batchSize: 1, kind: 'ordinary' });
});

it.each([
  [2, Infinity, 1, 1],
  [4, Infinity, 1, 3],
  [4, Infinity, 5, 15],
  [16, 4, 5, 4],
  [4, 100, 1, 3],
  [1, Infinity, 1, 1],
])('of %d slots, capped at %d, on %d workers, gives an org %d', (...row) => {
  const [concurrency, orgConcurrency, workers, slots] = row;
  expect(slotsOfOneOrg({ concurrency, orgConcurrency }, workers)).toBe(slots);
});
