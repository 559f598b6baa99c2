import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SERVER_MAIN } from '../../../apps/server/launcher/paths.js';

// One such character makes V8 keep a whole bundle at two bytes a character. esbuild escapes them
// in strings, but not in patterns or tagged templates, so write `\u201c` there.
it("keeps the server's bundle within Latin-1", () => {
  const found = readFileSync(SERVER_MAIN, 'utf8').match(/[\u0100-\uffff].{0,40}/g);
  expect(found).toBeNull();
});
