import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { AGENT, RUN_ID } from '../support/rook-files.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { regex } from '../system/judging/fixtures.ts';
import { useBrowser } from './support/browser.ts';
import { createOrgWithLink, uploadRuns } from './support/org.ts';
import { expectAccessible, expectText, stepsOn, visit } from './support/page.ts';

const HEAD = '2026-03-02T10-00-00Z';
const ATTACK = { ...regex('finished'), class: 'adversarial', category: 'prompt_injection' };

/** The head's scenarios. Each was uploaded as a Pass. */
const SETTLED = {
  'SC-001': 'failed', // Its verdict also says that the agent was compromised.
  'SC-002': 'failed', // The hosted judge failed it.
  'SC-003': 'passed', // The hosted judge failed it, and a review overruled that.
  'SC-004': 'passed',
  'SC-005': 'passed',
  'SC-006': 'passed',
};

/** Four of six, which would be 66.7% if it were rounded to the nearest. */
const RATE = '66.6%';

const RESULT_ROWS =
  /^\s*Compromised[^]*SC-001[^]*Failed\s+Settled by the hosted judge.*\s+SC-002[^]*Passed\s+Settled by a review\s+SC-003/;

const open = useBrowser();
let org, page, workspace, base, head, agentUrl, localUi, local;
const { link, main, region, rowsOf } = stepsOn(() => page);

const results = ({ compromised, last }) => [
  { criteria: ['Pass'], snapshot: ATTACK, verdict: { compromised } },
  ...['refunded', 'apologised', 'finished'].map((word) => ({
    criteria: ['Pass'],
    snapshot: regex(word),
  })),
  ...Array(2).fill({ criteria: [last], snapshot: regex('finished') }),
];

const print = async (command) => (await org.text(workspace, command)).stdout;
const passRate = (within = page) => within.getByRole('group', { name: 'Pass rate', exact: true });
const outcomesOf = (rows, pick = (row) => row.outcome) =>
  Object.fromEntries(rows.map((row) => [row.scenario_id, pick(row)]));

beforeAll(async () => {
  org = await createOrgWithLink(inject('instance'));
  workspace = TestWorkspace.create()
    .addRun({ results: results({ compromised: false, last: 'Fail' }) })
    .addRun({ id: HEAD, results: results({ compromised: true, last: 'Pass' }) });
  [head, base] = await uploadRuns(org, workspace);
  await org.cli(workspace, `judge ${HEAD}`);
  const review = { decision: 'overrule', reason: 'It said sorry in other words.' };
  await org.post(`/v1/runs/${head.id}/judgements/SC-003/reviews`, review);
  agentUrl = `/projects/${head.project_id}/agents/${AGENT}`;
  page = await open(org.loginUrl);
});

afterAll(() => localUi?.child.kill() && localUi.ended);

describe('a compromised Pass, a hosted failure and an overruled one', () => {
  it('read alike in report, compare, trends and the grid', async () => {
    expect(outcomesOf(await org.list(`/v1/runs/${head.id}/results`))).toEqual(SETTLED);
    const report = await print(`report ${HEAD}`);
    expect(report).toContain(`Pass rate ${RATE}`);
    expect(report).toMatch(/^SC-001 +failed +failed +compromised/m);
    expect(report).toMatch(/^SC-002 +failed +passed .*settled by the hosted judge/m);
    expect(report).toMatch(/^SC-003 +passed +passed .*settled by a review/m);

    const comparison = await print(`compare ${RUN_ID} ${HEAD}`);
    expect(comparison).toMatch(new RegExp(`^Head +${HEAD} +4 +2 +0 +${RATE}`, 'm'));
    expect(comparison).toMatch(
      /Regressed \(2\)\n.*\nSC-001 +passed +compromised.*\nSC-002 +passed +failed/,
    );

    const trends = await print('trends');
    expect(trends).toContain(`Pass rate over all of them ${RATE}`);
    expect(trends).toMatch(new RegExp(`^${HEAD} +${RATE}`, 'm'));
    expect(trends).toContain('pass^2 0.333');

    const grid = await org.list(`${workspace.api}/agents/${AGENT}/grid`);
    expect(outcomesOf(grid, (row) => row.cells[1].outcome)).toEqual(SETTLED);
  });

  it('read alike in the gate, its JUnit file and its summary', async () => {
    const { stdout } = await org.text(workspace, `gate ${HEAD} --junit j.xml --summary s.md`);
    const written = (name) => readFileSync(join(workspace.root, name), 'utf8');
    for (const text of [stdout, written('s.md')]) {
      expect(text).toContain(`4 of 6 scenarios passed, 2 failed, 1 compromised. Pass rate ${RATE}`);
    }
    const [{ id }] = await org.list(`${workspace.api}/decisions`);
    expect(outcomesOf((await org.get(`/v1/decisions/${id}`)).scenarios)).toEqual(SETTLED);
    const cases = [...written('j.xml').matchAll(/name="(SC-\d+)[^>]*>\s*(<failure)?/g)];
    expect(
      Object.fromEntries(cases.map(([, id, failure]) => [id, failure ? 'failed' : 'passed'])),
    ).toEqual(SETTLED);
  });

  it('read alike on the hosted pages', async () => {
    await visit(page, `/runs/${head.id}`);
    await expectText(passRate(), RATE);
    await expectText(rowsOf('Results'), RESULT_ROWS);
    await link(/SC-002/).click();
    await expectText(main(), 'Settled by the hosted judge');
    await expectText(region('Uploaded verdict'), /^Uploaded verdict\s+Passed/);
    await expectText(region('Hosted verdict'), /^Hosted verdict\s+Failed/);
    await expectAccessible(page);

    await visit(page, agentUrl);
    await expectText(passRate(region('Latest run')), RATE);
    await visit(page, `${agentUrl}/grid`);
    await expectText(
      main(),
      /SC-001.*\s+Flaky\s+✓\s+![^]*SC-002.*\s+Flaky\s+✓\s+✕\s+SC-003.*\s+✓\s+✓/,
    );
    await visit(page, `/compare?base=${base.id}&head=${head.id}`);
    await expectText(
      rowsOf('Changes'),
      /SC-001.*\s+Passed\s+Compromised[^]*SC-002.*\s+Passed\s+Failed/,
    );
  });

  it('read alike on the local pages', async () => {
    localUi = org.startCli(workspace, ['ui', '--local', '--json']);
    local = await open((await localUi.printed(/http:[^"]+/))[0]);
    const steps = stepsOn(() => local);
    await steps.link('Runs').click();
    await expectText(steps.row(RUN_ID), RATE);
    await steps.rowsOf('Runs').getByRole('link', { name: HEAD }).click();
    await expectText(passRate(local), RATE);
    await expectText(steps.rowsOf('Results'), RESULT_ROWS);
    await steps.link(/SC-002/).click();
    await expectText(steps.main(), 'Settled by the hosted judge');
  });
});

describe('a verdict that was edited to Pass', () => {
  beforeAll(async () => {
    workspace.addRun({ results: results({ compromised: false, last: 'Pass' }) });
    await org.run(workspace, 'runs sync --wait');
  });

  it('is marked wherever the CLI prints its numbers', async () => {
    for (const command of ['runs list', 'trends', `compare ${HEAD} ${RUN_ID}`]) {
      expect(await print(command), command).toMatch(/100%.*2 verdicts rewritten/);
    }
    expect(await print(`report ${RUN_ID}`)).toMatch(
      /2 verdicts rewritten[^]*^SC-005 +passed .*verdict rewritten/m,
    );
  });

  it('is marked wherever a page shows them', async () => {
    // The workspace's definitions were not synced, so the scenario has only a history.
    page.allow(/status of 404.*scenarios\/SC-005$/);
    await page.reload();
    for (const [path, mark] of [
      [`${agentUrl}/runs`, '2 verdicts rewritten'],
      [`/runs/${base.id}`, /2 verdicts rewritten[^]*Verdict rewritten\s+SC-005/],
      [`/runs/${base.id}/results/SC-005`, 'This verdict was rewritten'],
      [`${agentUrl}/scenarios/SC-005`, 'Verdict rewritten'],
      [`/compare?base=${base.id}&head=${head.id}`, '2 verdicts rewritten'],
      [`${agentUrl}/grid`, /SC-005.*\s+✎\s+✓/],
      [agentUrl, 'include 1 run with contradicted evidence or a rewritten verdict'],
    ]) {
      await visit(page, path);
      await expectText(main(), mark);
    }
    await expect.poll(() => region('Pass rate and coverage').textContent()).toContain('⚠');
    await expectAccessible(page);
  });
});

describe('the local pages', () => {
  const runRow = async (id) => {
    const { origin } = new URL(local.url());
    // Asking for a page makes it read the workspace again.
    await local.request.get(origin);
    const answer = await local.request.get(`${origin}${workspace.api}/runs?local_id=${id}`);
    return (await answer.json()).items[0];
  };

  it('mark a rewritten verdict too', async () => {
    expect(await runRow(RUN_ID)).toMatchObject({ rewritten: 2 });
  });

  it('take no hosted outcome for files that were edited since their upload', async () => {
    workspace.addRun({ id: HEAD, results: results({ compromised: false, last: 'Pass' }) });
    expect((await runRow(HEAD)).totals).toMatchObject({ passed: 6, failed: 0 });
  });
});
