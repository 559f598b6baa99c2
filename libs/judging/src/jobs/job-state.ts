// Every function here needs the org's judging lock.
import { removeJobs, type Tx } from '#platform';
import type { JudgeJobStatus } from '#protocol';
import { announceReviews } from '../reviews/announce-reviews.job.js';

export type Stop = Exclude<JudgeJobStatus, 'running' | 'done'>;

/** Only a cancellation drops the checks: they are free, and need no provider. */
export function survives(stop: string | null, task: { isQuestion: boolean }): boolean {
  return stop === null || (stop !== 'cancelled' && !task.isQuestion);
}

/** A question that is being asked has credits reserved, so it is left for a worker to end. */
export async function stopJob(tx: Tx, id: string, stop: Stop, message: string): Promise<void> {
  const isCancel = stop === 'cancelled';
  await tx.judgeJob.updateMany({
    where: { id, finishedAt: null, stop: isCancel ? undefined : null },
    data: { stop, stopMessage: message },
  });
  const dropped = await tx.$queryRaw<{ id: string }[]>`
    DELETE FROM judge_tasks
    WHERE job_id = ${id}::uuid AND NOT is_asking AND (is_question OR ${isCancel}::boolean)
    RETURNING id`;
  await removeJobs(
    tx,
    dropped.map((task) => task.id),
  );
  await finishIfDone(tx, id);
}

export async function finishIfDone(tx: Tx, id: string): Promise<void> {
  const [finished] = await tx.judgeJob.updateManyAndReturn({
    where: { id, finishedAt: null, tasks: { none: {} } },
    data: { finishedAt: new Date() },
  });
  if (!finished) return;
  await announceReviews(tx, finished);
  // Every reply is charged, so a job that spent nothing got none.
  await tx.judgeJob.updateMany({
    where: { id, stop: null, spent: 0, providerFailures: { gt: 0 } },
    data: { stop: 'failed', stopMessage: 'Every call to the model failed. Each result says why.' },
  });
}

export async function pauseQuestions(tx: Tx, id: string, ms: number): Promise<void> {
  await tx.$executeRaw`
    UPDATE judge_jobs
    SET paused_until = greatest(paused_until, clock_timestamp() + make_interval(secs => ${ms / 1000}::float8))
    WHERE id = ${id}::uuid`;
}
