import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { ObjectStore } from './object-store.js';

const BYTES = Buffer.alloc(200_000, 'evidence');

/** A store that acknowledges every object, and later answers with what `keep` made of it. */
async function storeThat(keep) {
  let kept;
  const server = createServer(async (request, response) => {
    if (request.method === 'PUT') kept = keep(await buffer(request));
    response.end(request.method === 'GET' ? kept : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const store = new ObjectStore({
    store: {
      endpoint: `http://127.0.0.1:${server.address().port}`,
      region: 'test',
      forcePathStyle: true,
      bucket: 'packs',
      keys: { accessKeyId: 'id', secretAccessKey: 'secret' },
    },
    proxies: {},
  });
  onTestFinished(() => {
    store.onApplicationShutdown();
    server.close();
  });
  return store;
}

it('stores an object that reads back whole', async () => {
  const store = await storeThat((bytes) => bytes);
  await expect(store.put('pack', BYTES)).resolves.toBeUndefined();
});

it.each([
  ['nothing', () => Buffer.alloc(0)],
  ['a part', (bytes) => bytes.subarray(0, -1)],
  ['other bytes', (bytes) => bytes.fill(0, 100_000, 100_001)],
])('does not acknowledge an object of which the store kept %s', async (_, keep) => {
  const store = await storeThat(keep);
  await expect(store.put('pack', BYTES)).rejects.toMatchObject({ code: 'unavailable' });
});
