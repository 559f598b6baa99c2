import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ensureEnvironment } from '../../apps/server/launcher/toolchain.js';
import { serviceVariables } from '../support/instance.ts';
import { createOrg } from '../support/org.ts';
import { mustRun } from '../support/processes.ts';
import { tauWorkspace } from '../support/shared.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { median, report, seconds, waitForJobs } from './harness.ts';
import { countMilliseconds, countProcessorTime, describeMilliseconds } from './processor-time.ts';

const ROUNDS = 3;
/** A run has 50 results. */
const RUNS = 20;
const SMALL_RUNS = 1000;
const TARGETS = { cold: 8, unchanged: 3, scale: 11, manyRunsSeconds: 20 };

function rcloneVariables(instance) {
  const variables = serviceVariables(instance);
  return {
    RCLONE_CONFIG: '/dev/null',
    RCLONE_S3_PROVIDER: 'Other',
    RCLONE_S3_ENDPOINT: variables.S3_ENDPOINT,
    RCLONE_S3_REGION: variables.S3_REGION,
    RCLONE_S3_ACCESS_KEY_ID: variables.S3_ACCESS_KEY_ID,
    RCLONE_S3_SECRET_ACCESS_KEY: variables.S3_SECRET_ACCESS_KEY,
    AWS_EC2_METADATA_DISABLED: 'true',
    // rclone cannot apply one to a plain HTTP endpoint, and would refuse to start.
    AWS_CA_BUNDLE: '',
  };
}

function timeSync(org, workspace, expected) {
  return seconds(async () => {
    const { runs } = await org.run(workspace, 'runs sync --wait');
    const verified = runs.filter(({ verification }) => verification === 'verified').length;
    if (verified !== expected) {
      throw new Error(`Expected ${expected} verified uploads, not ${verified}.`);
    }
  });
}

/** A cold and an unchanged `runs sync --wait`, beside `rclone copy` of the same files to the same store. */
export async function sync(instance) {
  const programs = await ensureEnvironment({ name: 'bench', packages: ['rclone=1.73.3'] });
  const workspace = await tauWorkspace({ runs: RUNS });
  const sizes = Object.keys(workspace.digests()).map((path) => statSync(workspace.path(path)).size);
  const megabytes = sizes.reduce((sum, size) => sum + size) / 1e6;
  console.log(`${RUNS * 50} results, ${sizes.length} files, ${megabytes.toFixed(1)} MB`);

  const args = ['copy', '--transfers', '16', workspace.path('projects'), ':s3:bench'];
  const timeCopy = (flags) =>
    seconds(() =>
      mustRun(join(programs, 'rclone'), [...args, ...flags], { env: rcloneVariables(instance) }),
    );
  // Once: it is long enough to even out its own noise.
  const rcloneCold = await timeCopy([]);

  const measured = [];
  // Each round has an org of its own and a client that remembers nothing, so all is read and sent.
  for (let round = 1; round <= ROUNDS; round++) {
    const org = await createOrg(instance);
    rmSync(workspace.path('cache'), { recursive: true, force: true });
    const used = countProcessorTime(instance);
    const cold = await timeSync(org, workspace, RUNS);
    const profile = used();
    await waitForJobs(instance);
    const times = {
      cold,
      unchanged: await timeSync(org, workspace, 0),
      'rclone cold': rcloneCold,
      // Its best case: by default it asks the store for each file's time, which takes far longer.
      'rclone unchanged': await timeCopy(['--checksum', '--fast-list']),
    };
    const shown = Object.entries(times).map(([name, time]) => `${name} ${time.toFixed(2)} s`);
    console.log(`round ${round}: ${shown.join(', ')}\n  cold: ${profile}`);
    measured.push(times);
  }

  for (const kind of ['cold', 'unchanged']) {
    const [ours, theirs] = [kind, `rclone ${kind}`].map((name) =>
      median(measured.map((times) => times[name])),
    );
    const times = `median ${ours.toFixed(2)} s against ${theirs.toFixed(2)} s`;
    const speed = theirs / ours;
    report(
      `${kind}: ${times}, ${speed.toFixed(1)} times rclone's speed`,
      TARGETS[kind],
      speed >= TARGETS[kind],
    );
  }
}

/** Whether ten times the results take about ten times as long. */
export async function scale(instance) {
  const small = await tauWorkspace({ runs: RUNS });
  const large = await tauWorkspace({ runs: RUNS * 10 });
  const times = [];
  for (let round = 1; round <= ROUNDS; round++) {
    times.push(await timeSync(await createOrg(instance), small, RUNS));
  }
  const long = await timeSync(await createOrg(instance), large, RUNS * 10);
  const ratio = long / median(times);
  const figure = `10,000 results: ${long.toFixed(1)} s, ${ratio.toFixed(1)} times as long as 1,000`;
  report(figure, TARGETS.scale, ratio <= TARGETS.scale);
}

/** What a run costs apart from its size, in all processes and with the jobs that follow it. */
export async function manyRuns(instance) {
  const workspace = TestWorkspace.create();
  for (let index = 0; index < SMALL_RUNS; index++) {
    const created = new Date(Date.UTC(2026, 2, 1, 0, index)).toISOString();
    workspace.addRun({ id: `${created.slice(0, 19).replaceAll(':', '-')}Z` });
  }
  const org = await createOrg(instance);
  const count = countMilliseconds(instance);
  const wall = await timeSync(org, workspace, SMALL_RUNS);
  await waitForJobs(instance);
  const used = count();
  const total = used.reduce((sum, [, ms]) => sum + ms, 0) / 1000;
  console.log(`verified after ${wall.toFixed(1)} s: ${describeMilliseconds(used)}`);
  const figure = `1,000 runs of 2 scenarios: ${total.toFixed(1)} processor seconds`;
  report(figure, TARGETS.manyRunsSeconds, total <= TARGETS.manyRunsSeconds);
}
