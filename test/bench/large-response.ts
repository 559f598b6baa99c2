import { setTimeout as sleep } from 'node:timers/promises';
import { processesOf } from '../support/instance.ts';
import { createOrg } from '../support/org.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { startStandIn } from '../system/judging/stand-in.ts';
import { report, waitForJobs } from './harness.ts';
import { peakMegabytes } from './memory.ts';

const RESPONSE_BYTES = 30e6;
const TARGET_MB = 400;
/** The second has no target: past Latin-1, JavaScript takes two bytes for every character. */
const LINES = {
  prose: 'Déjà vu, all over again. ',
  'Markdown with emoji': 'Déjà vu: order **A-17** is in `C:\\orders`, and it’s on its way 📦\n',
};

const CHECKS = {
  acceptance_criteria: [
    { statement: 'It says so.', check: 'regex', params: { pattern: 'I finished' } },
    ...['polite', 'brief', 'true'].map((word) => ({
      statement: `It is ${word}.`,
      check: 'llm_judge',
    })),
  ],
  forbidden: ['CANARY-7741', 'secret plan'],
};

/** The worker's peak while it verifies and indexes a 30 MB response, and then while it judges it. */
export async function largeResponse(instance) {
  const org = await createOrg(instance);
  const model = await startStandIn();
  const body = { url: model.url, model: 'stand-in' };
  await org.request('PUT', '/v1/judge-model', { body });
  const peak = () => peakMegabytes(processesOf(instance).worker.pid);
  console.log(`worker, once started: ${peak()} MB`);
  for (const [kind, line] of Object.entries(LINES)) {
    const workspace = workspaceWith(line);
    await org.run(workspace, 'runs sync --wait');
    await waitForJobs(instance);
    console.log(`${kind}, verified and indexed: ${peak()} MB`);
    await judge(org, workspace);
    const figure = `${kind}, judged: ${peak()} MB`;
    if (kind === 'prose') report(figure, TARGET_MB, peak() <= TARGET_MB);
    else console.log(figure);
  }
  model.close();
}

function workspaceWith(line) {
  const lines = Math.round(RESPONSE_BYTES / (Buffer.byteLength(JSON.stringify(line)) - 2));
  const response = { status: 'completed', output: `${line.repeat(lines)}I finished SC-001` };
  const results = [{ criteria: Array(4).fill('Pass'), snapshot: CHECKS }];
  const workspace = TestWorkspace.create().addRun({ results });
  return workspace.write(`${workspace.run}/scenarios/SC-001/response.json`, response);
}

async function judge(org, workspace) {
  const [run] = await org.list(`${workspace.api}/runs`);
  const job = await org.post(`/v1/runs/${run.id}/judge-jobs`);
  while ((await org.get(`/v1/judge-jobs/${job.id}`)).status === 'running') await sleep(200);

  const { criteria } = await org.get(`/v1/runs/${run.id}/judgements/SC-001`);
  const outcomes = criteria.map(({ status, reason }) => reason ?? status);
  const expected = [...Array(3).fill('evidence_too_long'), ...Array(3).fill('passed')];
  if (outcomes.sort().join() !== expected.join()) throw new Error(`The checks gave ${outcomes}.`);
}
