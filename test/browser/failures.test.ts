import { expect, inject, it, onTestFinished } from 'vitest';
import { startSideInstance } from '../support/side-instance.ts';
import { failingRun, hypothesis, times } from '../system/failures/failing-run.ts';
import { gatedProject } from '../system/gate/gating.ts';
import { startStandIn } from '../system/judging/stand-in.ts';
import { useBrowser } from './support/browser.ts';
import { createOrgWithLink } from './support/org.ts';
import { expectAccessible, expectText, stepsOn, visit } from './support/page.ts';

const open = useBrowser();
let page;
const { button } = stepsOn(() => page);

it('leads a run and its decision with the groups, and asks the model why', async () => {
  const standIn = await startStandIn(() => hypothesis('find order'));
  const env = {
    ROOKERY_JUDGE_URL: standIn.url,
    ROOKERY_JUDGE_MODEL: 'house-model',
    ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1/32',
  };
  const instance = await startSideInstance(inject('instance'), { env });
  onTestFinished(async () => {
    standIn.close();
    await instance.stop();
  });
  const org = await createOrgWithLink(instance);
  const project = await gatedProject(org);
  const run = await project.sendFiles(failingRun(['rude', ...times(3, 'lost'), null]));

  page = await open(org.loginUrl);
  const groups = page.getByRole('region', { name: 'Failures by cause' }).getByRole('article');
  await visit(page, `/runs/${run.id}`);
  await expectText(groups.nth(0), /3 failed[^]*Expected\s*It does the task[^]*ORD-1074/);
  await expectText(groups.nth(1), '<b>@team</b>');
  await button('Ask the model why').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Ask', exact: true }).click();
  await expectText(groups.nth(0), /Hypothesis\s*The harness is at fault/);
  await expectText(groups.nth(1), /No hypothesis[^]*no passage/);
  await expectAccessible(page);

  await visit(page, `/decisions/${(await project.decide(run)).id}`);
  await expectText(groups.nth(0), /3 failed[^]*Hypothesis/);
  await groups.nth(0).getByRole('link', { name: 'Open this example' }).click();
  await expect.poll(() => page.url()).toContain(`/runs/${run.id}/results/SC-002`);
});
