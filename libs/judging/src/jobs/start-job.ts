import type { Rows, Tx } from '#platform';
import { type Actor, batches, groupBy, MIB, sumBy } from '#protocol';
import { isOwed, readJudgedResults } from '../results/judged-results.js';
import { lockJudging } from '../judging-lock.js';
import { addTasks, JUDGE_CHECK } from '../work/tasks.js';
import { announceReviews } from '../reviews/announce-reviews.job.js';

const CHECKS_AT_ONCE = { maxItems: 100, maxWeight: 8 * MIB };

export interface JobRequest {
  projectId: string;
  revision: Pick<Rows.RunRevision, 'id' | 'orgId' | 'runId' | 'treeId' | 'number'>;
  requestedBy: Actor;
  /** Whose budgets pay. */
  memberId: string | null;
  tokenId: string | null;
  automatic: boolean;
  retry: boolean;
  budget: bigint | null;
}

/** Queues whatever the revision still lacks. If that is nothing, the job is born finished. */
export async function startJob(
  tx: Tx,
  { revision, ...request }: JobRequest,
): Promise<Rows.JudgeJob> {
  const { orgId, runId, treeId } = revision;
  const trials = (await readJudgedResults(tx, revision.id)).filter(
    (row) => isOwed(row) || (request.retry && row.reasons?.includes('pattern_timeout')),
  );
  const owed = [...groupBy(trials, (row) => row.scenario_id)];
  const job = await tx.judgeJob.create({
    data: {
      ...request,
      orgId,
      runId,
      treeId,
      revisionId: revision.id,
      revision: revision.number,
      scenarios: owed.length,
      finishedAt: owed.length === 0 ? new Date() : null,
    },
  });
  if (owed.length === 0) {
    await announceReviews(tx, job);
    return job;
  }

  const tasks = [
    ...batches(owed, {
      ...CHECKS_AT_ONCE,
      weigh: ([, rows]) => sumBy(rows, (row) => row.prompt_bytes),
    }),
  ].map((scenarios) => ({ scenarioIds: scenarios.map(([id]) => id) }));
  await lockJudging(tx, orgId);
  await addTasks(tx, job, JUDGE_CHECK, tasks);
  return job;
}
