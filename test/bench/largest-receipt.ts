// A world and an application at the limits of docs/using/worlds.md.
import { AppFolder, shopWorld } from '../support/receipts.ts';

const RECORDS = 50_000;
const CHECKS = 200;
export const WRITES = 9000;

const ITEMS = { service: 'shop', path: '/items' };

/** It sends each write once the one before is answered. */
const APP = `
  import { once } from 'node:events';
  import { request } from 'node:http';
  const { AGENTTWIN_SHOP_URL: url, AGENTTWIN_SHOP_TOKEN: token } = process.env;
  const options = { method: 'PATCH', headers: { authorization: 'Bearer ' + token } };
  for (let n = 0; n < ${WRITES}; n++) {
    const sent = request(url + '/items/i' + n, options).end('{"state":"sold"}');
    const [response] = await once(sent, 'response');
    await once(response.resume(), 'end');
  }`;

/** Every check passes, which costs most: a pass is also asked whether it could have failed. */
function largestWorld() {
  const seed = Array.from({ length: RECORDS }, (_, n) => ({ id: `i${n}`, state: 'new', n }));
  const numbers = Array.from({ length: CHECKS }, (_, n) => n);
  const checks = (kind, make) =>
    numbers.filter((n) => n % 3 === kind).map((n) => ({ ...ITEMS, ...make(n) }));
  return shopWorld({
    timeoutSeconds: 600,
    services: [{ name: 'shop', collections: [{ path: ITEMS.path, seed }] }],
    assertions: checks(0, (n) => ({ where: { state: 'sold', id: `i${n}` }, count: 1 })),
    forbiddenEffects: checks(1, (n) => ({ operation: 'write', where: { state: `lost-${n}` } })),
    preservedState: checks(2, (n) => ({ where: { n: RECORDS - n } })),
  });
}

/** The folder in which `rookery twin run` makes the largest receipt. */
export function largestApp() {
  return new AppFolder().write('agenttwin.world.json', largestWorld()).write('app.mjs', APP);
}
