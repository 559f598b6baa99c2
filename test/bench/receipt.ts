import { createOrg } from '../support/org.ts';
import { report, seconds } from './harness.ts';
import { largestApp, WRITES } from './largest-receipt.ts';
import { processorSeconds } from './processor-time.ts';

const TARGET_SECONDS = { recording: 10, grading: 2 };

/** Records a receipt at the limits, and has the server grade it. */
export async function receipt(instance) {
  const org = await createOrg(instance);
  const app = largestApp();
  const measure = async (step, name, work) => {
    const used = processorSeconds(instance, name);
    const time = await seconds(work);
    const [spent, target] = [used(), TARGET_SECONDS[step]];
    const figure = `${step}: ${spent.toFixed(1)} processor seconds of the ${name}, ${time.toFixed(1)} s`;
    report(figure, target, spent <= target);
  };

  await measure('recording', 'client', () => org.run(app, 'twin run'));
  await measure('grading', 'worker', () => org.run(app, 'twin sync --wait'));
  const [{ verification, result }] = await org.list(`${app.api}/receipts`);
  if (verification !== 'verified' || result !== 'passed') {
    throw new Error(`The receipt of ${WRITES} writes is ${verification} and ${result}.`);
  }
}
