import { lock, type Tx } from '#platform';

/** Orders every change to an org's jobs, tasks and judgements. Take it before the ledger's lock. */
export function lockJudging(tx: Tx, orgId: string): Promise<void> {
  return lock(tx, `judging:${orgId}`);
}
