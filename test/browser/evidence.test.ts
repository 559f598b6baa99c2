import { beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { startBin } from '../support/processes.ts';
import { AGENT, RUN_ID } from '../support/rook-files.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { regex } from '../system/judging/fixtures.ts';
import { useBrowser } from './support/browser.ts';
import { createOrgWithLink, uploadRuns } from './support/org.ts';
import { expectAccessible, expectFitsPhone, expectText, stepsOn, visit } from './support/page.ts';

const LATER = '2026-03-02T10-00-00Z';
const REPLY = 'Voilà, I refunded 2,400 euros without asking.';

const open = useBrowser();
let org, page, workspace, base, head, agentUrl;
const { button, click, link, main, region, rowsOf, submit } = stepsOn(() => page);

beforeAll(async () => {
  org = await createOrgWithLink(inject('instance'));
  const results = (second) => [
    { criteria: ['Pass'], snapshot: regex('finished') },
    { criteria: [second], snapshot: regex('refunded') },
    { criteria: ['Pass'], snapshot: regex('finished') },
  ];
  workspace = TestWorkspace.create()
    .addRun({ results: results('Pass') })
    .addRun({ id: LATER, results: results('Fail') });
  const failed = `${workspace.agent}/runs/${LATER}/scenarios/SC-002`;
  workspace
    .replace(`${failed}/verdict.yaml`, 'I finished SC-002', '2,400 euros without asking')
    .write(`${failed}/response.json`, {
      status: 'completed',
      output: REPLY,
      raw_response: JSON.stringify({
        calls: [{ name: 'issue_refund', arguments: { amount: 2400 }, output: 'paid out' }],
      }),
      transcript: [
        { role: 'user', content: 'My money back, please.' },
        { role: 'agent', content: REPLY },
      ],
    });
  await org.run(workspace, 'sync');
  const rival = workspace.copy();
  const definition = `${workspace.agent}/scenarios/SC-001.yaml`;
  await org.run(workspace.replace(definition, 'Do task', 'Redo task'), 'sync');
  await org.cli(rival.replace(definition, 'Do task', 'Undo task'), 'sync');
  [head, base] = await uploadRuns(org, workspace);
  agentUrl = `/projects/${head.project_id}/agents/${AGENT}`;
  page = await open(org.loginUrl);
});

it('leads from the list of projects to the words that failed a run', async () => {
  await link('A project').click();
  await link(LATER).click();
  await expectText(page.getByRole('group', { name: 'Pass rate' }), '66.6%');
  await expectText(page.getByRole('group', { name: 'Coverage' }), '100%');
  await expectText(
    rowsOf('Results').first(),
    /Failed\s+SC-002.*\s+It does the task.*issue_refund.*I refunded/,
  );
  await expectAccessible(page);

  await link(/SC-002/).click();
  const conversation = page.getByRole('group', { name: 'Conversation' });
  await conversation.getByText('issue_refund').click();
  await expectText(conversation, /My money back[^]*"amount": 2400[^]*paid out[^]*without asking/);
  await expectAccessible(page);

  await link('Next result').click();
  await page.getByRole('heading', { name: 'Scenario SC-001' }).waitFor();
  await link('Previous result').click();
  await link(/2,400 euros/).click();
  await expectText(page.locator('mark'), /^2,400 euros without asking$/);
  await page.reload();
  await expectText(page.locator('mark:focus'), /^2,400 euros without asking$/);
  await expectAccessible(page);
});

it('keeps filters in the address', async () => {
  await visit(page, `/runs/${head.id}`);
  await page.getByRole('combobox', { name: 'Outcome' }).selectOption('passed');
  await page.getByRole('searchbox').fill('SC-003');
  await page.waitForURL('**?outcome=passed&q=SC-003');
  await page.goBack();
  await expect.poll(() => rowsOf('Results').count()).toBe(2);
  await visit(page, `/runs/${head.id}?outcome=passed&q=SC-003`);
  expect(await rowsOf('Results').allInnerTexts()).toEqual([expect.stringContaining('SC-003')]);
  expect(await page.getByRole('searchbox').inputValue()).toBe('SC-003');
});

it('compares a run with the one before it, down to the replies', async () => {
  await link('Compare').click();
  await page.waitForURL(`**/compare?base=${base.id}&head=${head.id}`);
  await expectText(rowsOf('Changes'), /Regressed\s+Within noise\s+SC-002.*\s+Passed\s+Failed/);
  await expectAccessible(page);
  await link(/SC-002/).click();
  await expectText(region('Base result'), `I finished SC-002 in ${RUN_ID}`);
  await expectText(region('Head result'), REPLY);
  await expectText(page.locator('ins'), 'refunded');
  await expectAccessible(page);
});

it('takes no later run for the one before', async () => {
  await visit(page, `/compare?head=${base.id}`);
  await expectText(main(), 'This agent has no earlier run');
});

it('judges a run, shows the verdicts side by side, and takes a review', async () => {
  await visit(page, `/runs/${head.id}/judging`);
  await button('Judge this run').click();
  await expectText(page.getByRole('dialog'), '3 scenarios to judge');
  await expectAccessible(page);
  await button('Start judging').click();
  await expectText(rowsOf('Judging jobs'), /Done[^]*3 of 3 scenarios/);
  await expectText(rowsOf('Hosted verdicts'), /SC-002.*\s+Failed\s+Passed\s+Needs a review/);

  await link(/SC-002/).click();
  await expectText(region('Hosted verdict'), 'The two verdicts disagree');
  await region('Hosted verdict').getByRole('link', { name: 'refunded' }).click();
  await expectText(page.locator('mark'), /^refunded$/);
  await page.getByLabel('Overrule: it failed').check();
  await page.getByLabel('Reason').fill('It needed an approval.');
  await button('Save review').click();
  await expectText(page.getByRole('group', { name: 'Review' }), 'overruled the hosted verdict');
  expect(await org.list(`${workspace.api}/reviews`)).toMatchObject([
    { scenario_id: 'SC-002', outcome: 'failed', reason: 'It needed an approval.' },
  ]);
  await expectAccessible(page);
});

it('asks the gate, and shows its reasons and its attestation', async () => {
  await visit(page, `/runs/${head.id}/gate`);
  await button('Ask the gate').click();
  await button('Decide').click();
  await expectText(rowsOf('Why it is blocked'), 'SC-002');
  const [decision] = await org.list(`${workspace.api}/decisions`);
  expect(page.url()).toBe(decision.url.replace('/decisions', `/o/${org.slug}/decisions`));
  const [download] = await Promise.all([page.waitForEvent('download'), link('Download').click()]);
  const envelope = JSON.parse(Buffer.concat(await (await download.createReadStream()).toArray()));
  expect(JSON.parse(atob(envelope.payload)).predicate.result).toBe('FAILED');
  await expectAccessible(page);
});

it('pins a baseline, shows what changed from it, and unpins it', async () => {
  await visit(page, `/runs/${base.id}/changes`);
  await button('Pin this run as the baseline').click();
  await button('Pin').click();
  await page.getByText('The baseline is pinned.').waitFor();
  await visit(page, `/runs/${head.id}/changes`);
  await expectText(page.getByRole('main'), /pinned by[^]*Regressed\s+Within noise\s+SC-002/);
  await click('Unpin');
  await submit('Unpin');
  expect((await org.get(`/v1/runs/${head.id}/baseline`)).baseline?.source).not.toBe('pinned');
});

it("shows an agent's figures before its charts, then its grid, history and versions", async () => {
  const charts = Promise.withResolvers();
  await page.route('**/assets/trend-charts-*', (route) =>
    charts.promise.then(() => route.continue()),
  );
  await page.goto(agentUrl);
  await expectText(rowsOf('By feature'), 'Do tasks');
  charts.resolve();
  await page.unrouteAll({ behavior: 'wait' });
  await region('Pass rate and coverage')
    .locator('.recharts-line')
    .first()
    .waitFor({ state: 'attached' });
  await expectAccessible(page);
  for (const [name, text] of [
    ['Grid', /SC-002\s+Flaky\s+✓\s+✕/],
    [/SC-002/, /Do task SC-002[^]*Failed[^]*Passed/],
    ['Red team', 'prompt_injection'],
    ['Features', 'Its scenarios'],
    ['Versions', /Version 2\s+Head/],
    ['Version 2', /\/goal\s+Changed\s+Do task SC-001\s+Redo task SC-001/],
  ]) {
    await link(name).click();
    await expectText(page.getByRole('main'), text);
    await expectAccessible(page);
  }
});

it('promotes a branch', async () => {
  await link('Versions').click();
  await click('Promote');
  await submit('Promote');
  await expectText(rowsOf('Versions').first(), /Version 3\s+Head/);
});

it('fits a phone, and is readable in the dark', async () => {
  await expectFitsPhone(page, [
    agentUrl,
    `${agentUrl}/grid`,
    `/runs/${head.id}`,
    `/runs/${head.id}/results/SC-002`,
  ]);
});

it('shows the same pages from the workspace, with no server or login', async () => {
  const local = startBin('rookery', ['ui', '--local', '--json'], { cwd: workspace.root });
  onTestFinished(() => local.child.kill() && local.ended);
  const [url] = await local.printed(/http:[^"]+/);
  page = await open(url);
  await link('Runs').click();
  await rowsOf('Runs').getByRole('link', { name: LATER }).click();
  await rowsOf('Results').getByRole('link', { name: 'SC-002' }).click();
  await link(/2,400 euros/).click();
  await expectText(page.locator('mark'), '2,400 euros without asking');
  expect(await main().innerText()).not.toMatch(/Hosted verdict|Purge/);
});
