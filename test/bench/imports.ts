import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '#protocol/node';
import { processesOf } from '../support/instance.ts';
import { createOrg } from '../support/org.ts';
import { scratchFolder } from '../support/processes.ts';
import { junitReport, promptfooRow, testCase } from '../support/result-files.ts';
import { report, seconds, waitForJobs } from './harness.ts';
import { peakMegabytes, watchCli } from './memory.ts';
import { countProcessorTime } from './processor-time.ts';

const JUNIT_CASES = 100_000;
const TARGET_SECONDS = 15;
const PROMPTFOO_BYTES = 300e6;
const TARGET_MB = 500;

/** One case in fifty fails, with a stack trace. */
function writeJunit(path) {
  const failure = `<failure message="expected 1 to be 2">${'at refund (desk.ts:10:3)\n'.repeat(12)}</failure>`;
  const cases = Array.from({ length: JUNIT_CASES }, (_, index) =>
    testCase(
      `answers question ${index}`,
      index % 50 === 0 ? failure : '',
      `desk.Suite${index % 500}`,
    ),
  );
  writeFileSync(path, junitReport(cases));
}

/** Rows of about 8 KB, indented as promptfoo writes them. Gives their number. */
function writePromptfoo(path) {
  writeFileSync(path, '{"evalId": "large", "results": {"version": 3, "results": [\n');
  let rows = 0;
  while (statSync(path).size < PROMPTFOO_BYTES) {
    const words = sha256(`${rows}`).replace(/.{8}/g, '$& ');
    const row = promptfooRow(`question ${rows}`, [{ pass: rows % 50 !== 0 }], {
      output: words.repeat(100),
    });
    appendFileSync(path, (rows++ === 0 ? '' : ',\n') + JSON.stringify(row, null, 2));
  }
  appendFileSync(path, '\n]}}');
  return rows;
}

async function importFile(instance, org, { folder, name, scenarios }) {
  const describeTime = countProcessorTime(instance);
  const { stdout, ...measured } = await watchCli(
    org,
    folder,
    `import ${name} --project large --entity ${name} --json`,
  );
  const { run } = JSON.parse(stdout.trim().split('\n').at(-1));
  if (run.totals.planned !== scenarios || run.totals.failed !== Math.ceil(scenarios / 50)) {
    throw new Error(`${name} gave ${JSON.stringify(run.totals)}.`);
  }
  console.log(`${name}: load ${loadavg()[0]}; processor time: ${describeTime()}`);
  const indexing = await seconds(() => waitForJobs(instance));
  const peak = peakMegabytes(processesOf(instance).worker.pid);
  console.log(
    `${name}: indexed ${indexing.toFixed(1)} s later; the worker's peak so far is ${peak} MB`,
  );
  return { ...measured, run };
}

/** From the start of the command until the run is verified and reported. */
export async function imports(instance) {
  const org = await createOrg(instance);
  const folder = scratchFolder('results');
  const scenarios = writePromptfoo(join(folder, 'promptfoo.json'));
  const { time, peak, run } = await importFile(instance, org, {
    folder,
    name: 'promptfoo.json',
    scenarios,
  });
  report(
    `300 MB of promptfoo, ${scenarios} rows: ${time.toFixed(1)} s, CLI ${peak} MB`,
    TARGET_MB,
    peak < TARGET_MB,
  );
  const worker = peakMegabytes(processesOf(instance).worker.pid);
  report(`worker, with indexing: ${worker} MB`, TARGET_MB, worker < TARGET_MB);

  const [{ scenario_id: id }] = await org.list(`/v1/runs/${run.id}/results?limit=1`);
  const path = `/v1/runs/${run.id}/results/${encodeURIComponent(id)}/conversation`;
  console.log(
    `one trial of it opens in ${Math.round(1000 * (await seconds(() => org.get(path))))} ms`,
  );

  writeJunit(join(folder, 'junit.xml'));
  const junit = await importFile(instance, org, {
    folder,
    name: 'junit.xml',
    scenarios: JUNIT_CASES,
  });
  report(
    `${JUNIT_CASES} JUnit cases: ${junit.time.toFixed(1)} s`,
    TARGET_SECONDS,
    junit.time < TARGET_SECONDS,
  );
}
