import { batches, HostedReceipt, MAX_RECEIPTS_PER_COMMIT } from '#protocol';
import type { HostedProject } from './hosted-project.js';
import { pollUntil } from './poll.js';

/** Returns how many of the runs are still pending when the time is up. */
export async function waitForVerification(
  project: HostedProject,
  runIds: ReadonlySet<string>,
  timeoutSeconds: number,
): Promise<number> {
  const query = { verification: 'pending' };
  const countPending = async (): Promise<number> =>
    (await project.listRuns(query)).filter(({ id }) => runIds.has(id)).length;
  const isDone = async (): Promise<boolean> => {
    // One row nearly always tells, where the whole list may have thousands.
    const [newest] = await project.listRuns(query, 1);
    return !newest || (!runIds.has(newest.id) && (await countPending()) === 0);
  };
  const deadline = Date.now() + timeoutSeconds * 1000;
  return (await pollUntil(isDone, Boolean, deadline)) ? 0 : countPending();
}

/** The same receipts, when none is pending or the time is up. */
export async function waitForReceipts<T extends HostedReceipt>(
  project: HostedProject,
  receipts: readonly T[],
  timeoutSeconds: number,
): Promise<T[]> {
  const latest = new Map<string, HostedReceipt>(receipts.map((receipt) => [receipt.id, receipt]));
  const listPending = (): HostedReceipt[] =>
    [...latest.values()].filter(({ verification }) => verification === 'pending');
  const refresh = async (): Promise<HostedReceipt[]> => {
    for (const batch of batches(listPending(), { maxItems: MAX_RECEIPTS_PER_COMMIT })) {
      const ids = batch.map(({ id }) => id).join();
      const found = await project.server.list(HostedReceipt, project.path('/receipts'), { ids });
      for (const receipt of found) latest.set(receipt.id, receipt);
    }
    return listPending();
  };
  if (timeoutSeconds > 0) {
    await pollUntil(refresh, ({ length }) => length === 0, Date.now() + timeoutSeconds * 1000);
  }
  return receipts.map((receipt) => ({ ...receipt, ...latest.get(receipt.id) }));
}
