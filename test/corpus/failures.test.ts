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
  const groups = stdout.split('\n\n').filter((block) => /^\d+\. \d+ failed/m.test(block));
  const exampleOf = (id) => groups.find((block) => new RegExp(`Example +${id}`).test(block));

  expect(groups.map((block) => Number(/(\d+) failed/.exec(block)[1]))).toEqual([
    7, 5, 4, 4, 3, 2, 2, 1, 1,
  ]);
  // The user wanted to stay in economy and pay by gift card.
  expect(exampleOf('SC-004')).toMatch(
    /Asked .*stay in economy.*gift card[^]*"cabin": "business".*Error: gift card balance is not enough[^]*Said .*credit card/,
  );
  // The user wanted one passenger removed or a downgrade, and lost the whole booking.
  expect(exampleOf('SC-016')).toMatch(/remove passenger[^]*not enough seats[^]*cancel_reservation/);
  expect(exampleOf('SC-002')).toMatch(/No call is recorded[^]*change to a later flight/);
  // A task that is no group's example still says what the agent did last.
  expect(stdout).toMatch(
    /^SC-006 .*\n.*expected: reward 1.*Last call: update_reservation_flights\(/m,
  );
});
