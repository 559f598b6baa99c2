import { listOpenQuestions } from '#core';
import { findModel, type ModelInUse } from '#models';
import type { Config, Tx } from '#platform';
import type { JudgedCriterion } from '#protocol';
import { readCriteria, saveCriteria } from '../results/judgement-store.js';
import { endTask, type Task } from './tasks.js';

export type Answer = Omit<JudgedCriterion, 'id' | 'check' | 'statement' | 'by_model'>;

export interface OpenQuestion {
  criterion: JudgedCriterion;
  model: ModelInUse | null;
}

/** Null when another job has had it decided meanwhile. */
export async function findOpenQuestion(
  tx: Tx,
  config: Config,
  task: Task,
): Promise<OpenQuestion | null> {
  const criterion = findAsked(task, await readCriteriaOf(tx, task));
  if (!criterion) return null;
  return {
    criterion,
    model: await findModel(tx, task.orgId, config),
  };
}

/**
 * True while the provider has asked the org for a pause, or another job is asking the same
 * question, which is then paid for once.
 */
export async function mustWait(tx: Tx, task: Task): Promise<boolean> {
  const found = await tx.$queryRaw<unknown[]>`
    SELECT 1 FROM judge_jobs WHERE org_id = ${task.orgId}::uuid AND paused_until > clock_timestamp()
    UNION ALL
    SELECT 1 FROM judge_tasks
    WHERE digest = ${task.digest} AND criterion_id = ${task.criterionId} AND is_asking
      AND NOT ${task.isAsking}::boolean
    LIMIT 1`;
  return found.length > 0;
}

/** Under the lock: stores the answer unless the criterion is already decided, and ends the task. */
export async function closeQuestion(tx: Tx, task: Task, answer: Answer | null): Promise<void> {
  if (answer && task.digest !== null) {
    const stored = await readCriteriaOf(tx, task);
    const asked = findAsked(task, stored);
    const criteria = stored.map((criterion) =>
      criterion === asked ? { ...criterion, ...answer } : criterion,
    );
    await saveCriteria(tx, task.job, new Map([[task.digest, criteria]]));
  }
  await tx.judgeJob.updateMany({
    where: { id: task.jobId },
    data: { questionsDone: { increment: 1 } },
  });
  await endTask(tx, task);
}

async function readCriteriaOf(tx: Tx, { job, digest }: Task): Promise<JudgedCriterion[]> {
  if (digest === null) return [];
  return (await readCriteria(tx, job.projectId, [digest])).get(digest) ?? [];
}

function findAsked(task: Task, criteria: readonly JudgedCriterion[]): JudgedCriterion | undefined {
  return listOpenQuestions(criteria).find(({ id }) => id === task.criterionId);
}
