// Usage: npm run bench [-- NAME...]. Each benchmark but the simulated `gate` gets a new instance.
import { chmodSync, rmSync } from 'node:fs';
import { startInstance } from '../support/instance.ts';
import { scratchFolder } from '../support/processes.ts';
import { crowd } from './crowd.ts';
import { fair } from './fair.ts';
import { gate } from './gate.ts';
import { describeMachine } from './harness.ts';
import { imports } from './imports.ts';
import { largeFile } from './large-file.ts';
import { largeResponse } from './large-response.ts';
import { ledger } from './ledger.ts';
import { reads } from './reads.ts';
import { receipt } from './receipt.ts';
import { runner } from './runner.ts';
import { search } from './search.ts';
import { manyRuns, scale, sync } from './sync.ts';
import { web } from './web.ts';

const BENCHMARKS = {
  sync,
  scale,
  'many-runs': manyRuns,
  'large-file': largeFile,
  'large-response': largeResponse,
  receipt,
  runner,
  import: imports,
  reads,
  search,
  crowd,
  fair,
  ledger,
  web,
  gate,
};

const asked = process.argv.slice(2);
if (!asked.every((name) => Object.hasOwn(BENCHMARKS, name))) {
  console.error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(1);
}

console.log(await describeMachine());
for (const name of asked.length > 0 ? asked : Object.keys(BENCHMARKS)) {
  console.log(`\n${name}`);
  if (name === 'gate') {
    gate();
    continue;
  }
  delete process.env.TEST_SCRATCH;
  const scratch = (process.env.TEST_SCRATCH = scratchFolder('bench'));
  chmodSync(scratch, 0o711);
  // One token makes all of a benchmark's requests. They are still counted.
  const env = {
    ROOKERY_RATE_LIMIT_PER_TOKEN: '1000000',
    ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1/32',
  };
  const instance = await startInstance({ env });
  try {
    await BENCHMARKS[name](instance);
  } finally {
    await instance.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}
