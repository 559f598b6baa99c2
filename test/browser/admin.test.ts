import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { Ledger } from '#credits';
import { clientFor } from '../support/org.ts';
import { connect, CREDIT } from '../system/credits/books.ts';
import {
  addRun,
  endOf,
  forModel,
  judgeRun,
  regex,
  startJob,
  workspaceWith,
} from '../system/judging/fixtures.ts';
import { answer, startStandIn } from '../system/judging/stand-in.ts';
import { useBrowser } from './support/browser.ts';
import { createOrgWithLink, uploadRuns } from './support/org.ts';
import { expectAccessible, expectFitsPhone, expectText, stepsOn, visit } from './support/page.ts';

const instance = inject('instance');
const db = connect(instance);
const open = useBrowser();
let org, page, workspace, project, run, asking;
const { click, dialog, field, fill, main, row, rowsOf, secret, submit } = stepsOn(() => page);

async function chooseProject() {
  await dialog().getByPlaceholder('Choose projects').click();
  await page.getByRole('option', { name: workspace.project }).click();
  await page.keyboard.press('Tab');
}

/** Books one model call, as the judge does. */
async function spend(credits) {
  const orgId = (await org.get('/v1/me')).org.id;
  const ledger = new Ledger({ credits: { allowanceMicro: 1000 * CREDIT } });
  const call = { orgId, key: randomUUID(), amount: credits * CREDIT };
  await db.inTenant(orgId, async (tx) => {
    const by = { projectId: project.id, memberId: null, tokenId: null, model: 'small' };
    const invocation = { id: randomUUID(), cap: null };
    await ledger.reserve(tx, { ...call, ...by, invocation, drawsOnBalance: true, ttlSeconds: 600 });
    await ledger.settle(tx, { ...call, inputTokens: 100, outputTokens: 10 });
  });
}

beforeAll(async () => {
  org = await createOrgWithLink(instance);
  workspace = workspaceWith([regex('never said')]);
  addRun(workspace, [forModel('It is polite.')], { id: '2026-03-02T10-00-00Z' });
  [[asking, run], page] = await Promise.all([uploadRuns(org, workspace), open(org.loginUrl)]);
  project = await org.get(workspace.api);
  // The first page listed the projects before there was one.
  await page.reload();
});
afterAll(() => db.onApplicationShutdown());

it('makes a token that works, shows it once, and revokes it', async () => {
  await visit(page, '/admin/tokens');
  await click('New token');
  await fill({ Name: 'nightly' });
  await click('Create token', dialog());
  await expectText(dialog().getByRole('alert'), 'Choose at least one project');
  await chooseProject();
  await expectAccessible(page);
  await submit('Create token');

  expect(await page.locator(':focus').innerText()).toBe('New token');
  const token = await secret();
  const holder = clientFor({ url: org.url, token });
  expect(await holder.get('/v1/me')).toMatchObject({
    projects: [{ id: project.id }],
    scopes: ['evidence:read', 'evidence:write', 'gate:decide'],
  });
  await expectAccessible(page);
  await click('I have copied it');
  expect(await page.content()).not.toContain(token);

  await click('Revoke', row('nightly'));
  await submit('Revoke token');
  await expectText(row('nightly'), 'Revoked');
  expect((await holder.request('GET', '/v1/me')).status).toBe(401);

  await visit(page, '/admin/audit?action=token.revoke');
  await expectText(row('nightly'), org.email);
  await expectAccessible(page);
});

it('sets a budget, and shows what was spent of it', async () => {
  await visit(page, '/admin/credits');
  await click('Set a budget');
  await field('Applies to').selectOption('project');
  await field('Project').selectOption(project.id);
  await fill({ 'Credits a month': '1,000', 'Warn at': '50%, 90%' });
  await click('Save budget', dialog());
  await expectText(dialog().getByRole('alert'), 'with no comma');
  await fill({ 'Credits a month': '12.5' });
  await submit('Save budget');
  expect(await org.list('/v1/budgets')).toMatchObject([
    { subject_id: project.id, limit: 12.5, thresholds: [50, 90] },
  ]);

  await spend(7);
  await page.reload();
  await expectText(row('Project'), /7 of 12.5\s+Past a threshold/);
  await expectAccessible(page);
  await visit(page, '/admin/usage?by=model');
  await expectText(row('small'), /1\s+100\s+10\s+7/);
  await page.locator('.recharts-bar-rectangle path').first().waitFor();
  await expectAccessible(page);
  await visit(page, '/admin/alerts');
  await expectText(page.getByRole('table', { name: 'Alerts' }), 'budget.threshold');
});

it('saves only what changed of the policy, and takes no empty limit for 0', async () => {
  await visit(page, `/admin/gate?project=${project.id}`);
  const before = await org.get(`${workspace.api}/policy`);
  await page.getByLabel('Least pass rate').fill('');
  await expectText(main().getByRole('alert'), 'Must be a number');

  await page.getByLabel('Least pass rate').fill('57');
  await page.getByLabel('Greatest age').fill('1.5');
  await page.getByLabel('Require no regression').check();
  await click('Save changes');
  await fill({ Why: 'A young suite' });
  await submit('Save policy');
  expect((await org.get(`${workspace.api}/policy`)).settings).toEqual({
    ...before.settings,
    min_pass_rate: 0.57,
    max_age_seconds: 5400,
    require_no_regression: true,
  });
  await expectText(page.getByRole('table', { name: 'Policy versions' }), 'A young suite');
});

it('waives a scenario, and revokes the waiver', async () => {
  await visit(page, '/admin/gate');
  await click('Waive a scenario');
  await field('Agent').selectOption(run.agent);
  await fill({ Scenario: 'SC-001', Reason: 'A known fault' });
  await submit('Waive');
  await expectAccessible(page);
  await click('Revoke', row('A known fault'));
  await submit('Revoke waiver');
  expect(await org.list(`${workspace.api}/waivers`)).toMatchObject([
    { agent: run.agent, scenario_id: 'SC-001', covers_compromise: false, state: 'revoked' },
  ]);
});

it('trusts a repository under all the conditions given', async () => {
  await visit(page, '/admin/ci');
  await click('Trust a repository');
  await fill({ Name: 'release', Repository: 'acme/desk', Branch: 'main' });
  await fill({ 'Further claims': 'repository_id = 42\n' });
  await chooseProject();
  await submit('Trust');
  expect(await org.list('/v1/ci/trusts')).toMatchObject([
    {
      repository: 'acme/desk',
      ref: expect.stringMatching(/main$/),
      claims: { repository_id: '42' },
    },
  ]);
  await expectAccessible(page);
});

it('leads from the review queue to the result, and sets judging on sync', async () => {
  await judgeRun(org, run);
  await visit(page, '/admin/reviews');
  await expectText(row('SC-001'), /Passed\s+Failed\s+Open/);
  const link = page.getByRole('link', { name: 'SC-001' });
  expect(await link.getAttribute('href')).toBe(`/o/${org.slug}/runs/${run.id}/results/SC-001`);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Judge', exact: true }).click();
  await click('Change');
  await field('Runs to judge').selectOption('unjudged');
  await fill({ 'Most credits': '2' });
  await submit('Save');
  expect(await org.get(`${workspace.api}/judging/auto`)).toEqual({ mode: 'unjudged', budget: 2 });
  await expectAccessible(page);
});

it('sets a model without showing its key again, and stops a job that uses it', async () => {
  const release = Promise.withResolvers();
  const refusal = { status: 400, body: '{"error": "The model is retired."}' };
  const model = await startStandIn(() => refusal);
  onTestFinished(() => model.close());
  await click('Use your own model');
  await fill({ Address: model.url, Model: 'small', Key: 'a-key-of-ours' });
  await submit('Save model');
  await expectText(main(), /small[^]*Stored, and never shown/);
  expect(await page.content()).not.toContain('a-key-of-ours');
  await expectText(main(), /The test failed[^]*The model is retired/);
  model.respond = () => answer('pass');
  await click('Test');
  await expectText(main(), 'The model answers');

  await org.request('DELETE', `${workspace.api}/budget`);
  model.respond = () => release.promise.then(() => answer('pass'));
  const job = await startJob(org, asking);
  await expect.poll(() => model.calls[2]?.headers.authorization).toBe('Bearer a-key-of-ours');
  await visit(page, `/runs/${asking.id}/judging`);
  await click('Stop');
  await submit('Stop');
  release.resolve();
  await expectText(rowsOf('Judging jobs'), 'Cancelled');
  expect((await endOf(org, job)).status).toBe('cancelled');
});

it('adds a webhook, rotates its secret, and retries a delivery', async () => {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push([await text(request), request.headers]);
    response.writeHead(received.length === 1 ? 500 : 204).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void receiver.close());
  const url = `http://127.0.0.1:${receiver.address().port}/`;

  await visit(page, '/admin/alerts');
  await click('Add a webhook');
  await fill({ Address: url });
  await submit('Add');
  const first = await secret();
  await click('Rotate secret');
  await submit('Rotate');
  await click('Test');
  await submit('Send');
  await expect.poll(() => received.length).toBe(1);
  const second = await secret();
  expect(new Webhook(second).verify(...received[0])).toHaveProperty('type');
  expect(() => new Webhook(first).verify(...received[0])).toThrow(/signature/);

  await page.getByRole('link', { name: url }).click();
  await expectText(rowsOf('Deliveries'), '500');
  await click('Retry');
  await submit('Try now');
  await expectText(rowsOf('Deliveries'), /Delivered\s+2/);
  await expectAccessible(page);

  await click('Add a webhook');
  await fill({ Address: `${url}unguessable` });
  await page.getByLabel('Format').selectOption('slack');
  await page.getByLabel('The gate passes').uncheck();
  await submit('Add');
  await expectText(
    rowsOf('Webhooks').last(),
    /Slack message for the whole org: gate.blocked, gate.partial/,
  );
  expect(await page.content()).not.toContain('unguessable');
});

it('fits a phone, and is readable in the dark', async () => {
  await expectFitsPhone(page, ['/admin/credits', '/admin/gate']);
});
