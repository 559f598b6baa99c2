import { expect, inject, it } from 'vitest';
import { createOrg } from '../support/org.ts';
import { tauWorkspace } from '../support/shared.ts';

it('tells from `report` alone what went wrong in a failed τ-bench task', async () => {
  const [org, workspace] = await Promise.all([
    createOrg(inject('instance')),
    tauWorkspace({ runs: 1 }),
  ]);
  await org.run(workspace, 'runs sync --wait');
  const { stdout } = await org.text(workspace, 'report');
  console.log(stdout);
});
