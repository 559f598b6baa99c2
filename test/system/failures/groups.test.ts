import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'xmlbuilder2';
import { beforeAll, expect, inject, it } from 'vitest';
import { createOrg } from '../../support/org.ts';
import { whenVerified } from '../../support/protocol-client.ts';
import { startProxy } from '../../support/proxy.ts';
import { UTV } from '../../support/rook-files.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { gatedProject, runId } from '../gate/gating.ts';
import { judgeRun, syncRuns } from '../judging/fixtures.ts';
import { failingRun, times } from './failing-run.ts';

let org, workspace, forty;

const groupsOf = async ({ id }, of = 'runs') =>
  (await org.get(`/v1/${of}/${id}/failure-groups`)).groups;
const onBranch = (branch, digit) => ({
  commit: String(digit).repeat(40),
  branch,
  default_branch: 'main',
  pull_request: branch !== 'main',
});

beforeAll(async () => {
  org = await createOrg(inject('instance'));
  workspace = TestWorkspace.create();
  const kinds = [...times(4, 'rude'), ...times(25, 'lost'), null, ...times(11, 'slow')];
  [forty] = await syncRuns(org, workspace.writeAll(workspace.run, failingRun(kinds)));
});

it('reports forty failures with three kinds of reply as three groups', async () => {
  const { code, result } = await org.cli(workspace, `report ${forty.id}`);
  expect([code, result.groups.map((group) => group.scenario_ids.length)]).toEqual([2, [25, 11, 4]]);
  expect(result.groups[0]).toMatchObject({
    check: 'regex',
    summary: 'The agent said “I could not find order ORD-1185.”',
    example: { scenario_id: 'SC-005', asked: 'Do task SC-005', expected: 'It does the task.' },
  });
});

it('leads the gate with the groups, and keeps evidence text in each report', async () => {
  const { code, stdout } = await org.text(
    workspace,
    `gate ${forty.id} --junit j.xml --summary s.md`,
  );
  const [junit, summary] = ['j.xml', 's.md'].map((name) =>
    readFileSync(join(workspace.root, name), 'utf8'),
  );
  expect(code).toBe(2);
  expect(stdout).toMatch(/1\. 25 failed[^]*2\. 11 failed[^]*3\. 4 failed[^]*\nReasons\n/);
  expect(stdout.match(/^ {2}failed {2}/gm)).toHaveLength(3);
  expect(stdout + summary + junit).not.toContain('\u001b');
  expect(stdout).not.toContain('##[');
  expect(summary).toMatch(/### Failures by cause[^]*@team[^]*### Reasons/);
  expect(summary.replace(/`[^`\n]*`/g, '')).not.toMatch(/@team|<b>/);
  expect(create(junit).root().node.textContent).toContain(
    'Said: “The lookup timed out after 7750 ms.”',
  );
});

it('decides the same when the groups cannot be had', async () => {
  const { env } = await startProxy(org, ({ path }, forward) =>
    path.includes('failure-groups') ? new Response('', { status: 401 }) : forward(),
  );
  const { code, result, warnings } = await org.cli(workspace, `gate ${forty.id}`, env);
  expect([code, result.reason_codes, result.groups]).toEqual([2, ['failed'], []]);
  expect(warnings).toContainEqual(expect.objectContaining({ code: 'groups_unavailable' }));
});

it('groups what the hosted checks failed, and says what the agent said', async () => {
  const project = await gatedProject(org);
  const run = await project.sendFiles(failingRun(['slow', 'lost', 'lost'], { uploaded: 'Pass' }));
  await judgeRun(org, run);
  expect(await groupsOf(run)).toMatchObject([
    { count: 2, example: { actual: expect.stringMatching(/“finished”.*find order ORD-1074/) } },
    { count: 1 },
  ]);
});

it('gives one group for one crash, and says in words that a verdict is missing', async () => {
  const project = await gatedProject(org);
  const files = failingRun(['lost', 'slow', 'rude', null], { uploaded: UTV });
  for (const [at, error] of ['Refused :81', 'Refused :82', 'Out of memory'].entries()) {
    files[`scenarios/SC-00${at + 1}/response.json`].error = error;
  }
  delete files['scenarios/SC-004/verdict.yaml'];
  const run = await project.sendFiles(files);
  expect(await groupsOf(run)).toMatchObject([
    { count: 2, summary: 'The agent broke off: Refused :81' },
    { count: 1, summary: 'The agent broke off: Out of memory' },
  ]);
  expect(await org.get(`/v1/runs/${run.id}/results/SC-004`)).toMatchObject({
    detail: 'no verdict',
  });
});

it('says what is new and where it began, across the runs of a decision', async () => {
  const project = await gatedProject(org);
  const send = (day, kinds, git) =>
    project.sendFiles(failingRun(kinds, { id: runId(day) }), { id: runId(day), git });
  const pinned = await send(1, ['lost', null, null, null], onBranch('main', 1));
  await org.request('PUT', `${project.api}/agents/helper/baseline`, {
    body: { run_id: pinned.id },
  });
  await send(2, ['lost', 'slow', null, null], onBranch('main', 2));
  await send(3, ['lost', 'slow', 'rude', null], onBranch('topic', 3));
  await send(4, ['lost', 'slow', 'rude', null], onBranch('topic', 4));
  const rerun = await send(5, [null, null, null, 'slow'], onBranch('topic', 4));

  const groups = await groupsOf(await project.decide(rerun), 'decisions');
  expect(groups.map((one) => [one.scenario_ids, one.new_count, one.began.commit[0]])).toEqual([
    [['SC-002', 'SC-004'], 2, '2'],
    [['SC-001'], 0, '1'],
    [['SC-003'], 1, '3'],
  ]);
});

it('shows nothing of a purged reply, though its verdict quotes it', async () => {
  const project = await gatedProject(org);
  const files = failingRun(['lost', 'slow']);
  files['scenarios/SC-001/verdict.yaml'].criteria[0].achieved = 'It said ORD-1037.';
  const run = await project.sendFiles(files);
  const decision = await project.decide(run);
  const read = async () =>
    JSON.stringify([
      await groupsOf(run),
      await groupsOf(decision, 'decisions'),
      await org.list(`/v1/runs/${run.id}/results`),
    ]);
  expect(await read()).toContain('ORD-1037');

  const purge = { tree: run.tree, path: 'scenarios/SC-001/response.json', reason: 'Private' };
  await org.post(`${project.api}/purges`, purge);
  expect(await read()).not.toContain('ORD-1037');
  await whenVerified(org, run.id);
  expect(await read()).toMatch(/was purged.*timed out/);
  expect(await read()).not.toContain('ORD-1037');
});
