import { expect, inject, it } from 'vitest';
import { TestWorkspace } from '../support/workspace.ts';
import { useBrowser } from './support/browser.ts';
import { createOrgWithLink } from './support/org.ts';
import { expectAccessible, expectText, visit } from './support/page.ts';

const open = useBrowser();

it("leads from the box on a project's page to the result with the word", async () => {
  const org = await createOrgWithLink(inject('instance'));
  const workspace = TestWorkspace.create().addRun();
  const response = `${workspace.run}/scenarios/SC-002/response.json`;
  await org.run(workspace.replace(response, 'I finished', '<b>No</b> ORD-1042'), 'runs sync');
  const page = await open(org.loginUrl);
  await visit(page, `/projects/${workspace.project}`);
  const box = page.getByRole('searchbox', { name: 'Find words in the evidence' });
  await box.fill('ord-1042');
  await box.press('Enter');

  const match = page.getByRole('article');
  await expectText(match, '<b>No</b> ORD-1042');
  expect(await match.locator('mark').allTextContents()).toEqual(['ORD-1042']);
  await expectAccessible(page);
  await page.getByLabel('Outcome').selectOption('passed');
  await expectText(page.getByRole('main'), 'Nothing matches');
  await page.goBack();
  await match.getByRole('link', { name: 'SC-002' }).click();
  await page.waitForURL(/results\/SC-002/);
});
