import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyReceipt } from '#twin';
import { createOrg } from '../support/org.ts';
import { report } from './harness.ts';
import { largestApp, WRITES } from './largest-receipt.ts';
import { processorSeconds } from './processor-time.ts';

const TARGET_SECONDS = { recording: 10, grading: 2 };

function reportStep(step, spent) {
  const target = TARGET_SECONDS[step];
  report(`${step}: ${spent.toFixed(1)} processor seconds`, target, spent <= target);
}

/** Records a receipt at the limits, grades it here, and then has a new worker do the whole job. */
export async function receipt(instance) {
  const org = await createOrg(instance);
  const app = largestApp();
  const measure = async (name, work) => {
    const used = processorSeconds(instance, name);
    await work();
    return used();
  };

  reportStep('recording', await measure('client', () => org.run(app, 'twin run')));
  const bytes = readFileSync(globSync(join(app.root, '.rookery/receipts/*/run.json'))[0]);
  reportStep('grading', await measure('client', () => verifyReceipt(bytes)));
  const whole = await measure('worker', () => org.run(app, 'twin sync --wait'));
  console.log(`the worker's whole job: ${whole.toFixed(1)} processor seconds`);
  const [{ verification, result }] = await org.list(`${app.api}/receipts`);
  if (verification !== 'verified' || result !== 'passed') {
    throw new Error(`The receipt of ${WRITES} writes is ${verification} and ${result}.`);
  }
}
