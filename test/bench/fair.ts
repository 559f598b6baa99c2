// How much longer one org's gate takes while another org's backlog is being verified.
import { setTimeout as sleep } from 'node:timers/promises';
import { processesOf, sql } from '../support/instance.ts';
import { createOrg, uniqueName } from '../support/org.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { median, report, seconds } from './harness.ts';
import { largestApp } from './largest-receipt.ts';

const ROUNDS = 3;
const MOST_TIMES_AS_LONG = 3;

let recorded;

/** Each sends its work with the client that it is given, and does not wait for it. */
const BACKLOGS = {
  '600 runs': (org) => {
    const workspace = TestWorkspace.create();
    for (let count = 0; count < 600; count++) workspace.addRun({ id: `run-${count}` });
    return org.run(workspace, 'runs sync');
  },
  'a receipt at the limits': async (org) => {
    if (!recorded) await org.run((recorded = largestApp()), 'twin run');
    return org.run(recorded, 'twin sync --no-wait');
  },
};

/** A gate that has to send its run and wait for the verification. */
function timeGate(org) {
  const workspace = TestWorkspace.create();
  workspace.addRun({ id: uniqueName('run'), results: ['Pass', 'Pass'] });
  return seconds(() => org.run(workspace, 'gate'));
}

async function countOwed(instance) {
  const [{ count }] = await sql(
    instance,
    'SELECT count(*)::int FROM outbox WHERE due_at <= now() OR attempts > 0',
  );
  return count;
}

/** The worker stands still until the gate starts, so that all of the backlog is ahead of it. */
async function timeGateBehind(instance, org, sendBacklog) {
  const other = await createOrg(instance);
  const { pid } = processesOf(instance).worker;
  process.kill(pid, 'SIGSTOP');
  await sendBacklog(other).finally(() => process.kill(pid, 'SIGCONT'));
  const time = await timeGate(org);
  const left = await countOwed(instance);
  while ((await countOwed(instance)) > 0) await sleep(200);
  return { time, left };
}

export async function fair(instance) {
  const org = await createOrg(instance);
  await timeGate(org);
  for (const [name, sendBacklog] of Object.entries(BACKLOGS)) {
    const ratios = [];
    for (let round = 1; round <= ROUNDS; round++) {
      const alone = await timeGate(org);
      const { time, left } = await timeGateBehind(instance, org, sendBacklog);
      console.log(
        `round ${round}: ${alone.toFixed(2)} s alone, ${time.toFixed(2)} s behind, with ${left} jobs still owed`,
      );
      ratios.push(time / alone);
    }
    const ratio = median(ratios);
    const figure = `a gate behind ${name}: ${ratio.toFixed(1)} times as long as alone`;
    report(figure, `at most ${MOST_TIMES_AS_LONG}`, ratio <= MOST_TIMES_AS_LONG);
  }
}
