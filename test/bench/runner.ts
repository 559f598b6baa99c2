import { clientFor } from '../support/org.ts';
import { mustRun, USER_NODE } from '../support/processes.ts';
import { scenario } from '../support/rook-files.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { report, seconds } from './harness.ts';
import { processorSeconds } from './processor-time.ts';

const SCENARIOS = 100;
const TRIALS_EACH = 10;
const TRIALS = SCENARIOS * TRIALS_EACH;
const CONCURRENCY = 2;
const TARGET = 1.3;

const HOOK = `console.log('{"agent_reply":"done"}');`;

/** Starts the hook, reads what it prints, and does nothing else. */
const STARTER = `
  const { execFile } = require('node:child_process');
  let left = ${TRIALS};
  function next(error) {
    if (error) throw error;
    if (left-- > 0) execFile(process.execPath, [process.argv[1]], next);
  }
  for (let lane = 0; lane < ${CONCURRENCY}; lane++) next();`;

function instantWorkspace() {
  const workspace = TestWorkspace.create();
  const criterion = { statement: 'It is done.', check: 'regex', params: { pattern: 'done' } };
  workspace.remove(`${workspace.agent}/scenarios`);
  for (let n = 1; n <= SCENARIOS; n++) {
    const fields = scenario(`SC-${n}`, { acceptance_criteria: [criterion] });
    workspace.write(`${workspace.agent}/scenarios/SC-${n}.yaml`, fields);
  }
  return workspace.write(`${workspace.agent}/scripts/hook.mjs`, HOOK);
}

/** `rookery run --test` beside starting its hook as often. */
export async function runner(instance) {
  const workspace = instantWorkspace();
  const hook = workspace.path(`${workspace.agent}/scripts/hook.mjs`);
  const measure = async (what, work) => {
    const used = processorSeconds(instance, 'client');
    const time = await seconds(work);
    console.log(`${what}: ${time.toFixed(1)} s, ${used().toFixed(1)} processor seconds`);
    return time;
  };

  // As for the CLI in these benchmarks: loading certificates would be most of each start.
  const env = { NODE_EXTRA_CA_CERTS: undefined };
  const floor = await measure(`starting the hook ${TRIALS} times`, () =>
    mustRun(USER_NODE, ['--eval', STARTER, hook], { env }),
  );
  const own = await measure(`${TRIALS} trials`, async () => {
    const flags = `--trials ${TRIALS_EACH} --concurrency ${CONCURRENCY} --allow run(local)`;
    const { run } = await clientFor({ url: '', token: '' }).run(workspace, `run --test ${flags}`);
    if (run.trials.passed !== TRIALS) throw new Error(`It gave ${JSON.stringify(run.trials)}.`);
  });
  report(`${(own / floor).toFixed(2)} times as long`, `at most ${TARGET}`, own / floor <= TARGET);
}
