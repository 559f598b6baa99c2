// A task is what a judge job still owes. Each has one job in the outbox, with the same id.
import { v7 as uuid } from 'uuid';
import { JudgeReply, PROMPT_VERSION } from '#core';
import type { CallId, Purpose } from '#models';
import { type Database, holdsLease, interleaveJobs, type Job, type Rows, type Tx } from '#platform';
import { finishIfDone } from '../jobs/job-state.js';
import { lockJudging } from '../judging-lock.js';

/** Two queues, so that checks never wait for a slow model. */
export const JUDGE_CHECK = 'judge.check';
export const JUDGE_QUESTION = 'judge.question';

const JUDGING: Purpose = {
  name: 'judge',
  promptVersion: PROMPT_VERSION,
  reply: { name: 'judgement', schema: JudgeReply },
};

export type Task = Rows.JudgeTask & { job: Rows.JudgeJob; queued: Job };

export type NewTask = Pick<Rows.JudgeTask, 'scenarioIds'> &
  Partial<Pick<Rows.JudgeTask, 'digest' | 'criterionId'>>;

/** Under the lock. */
export async function addTasks(
  tx: Tx,
  { id: jobId, orgId }: Rows.JudgeJob,
  topic: typeof JUDGE_CHECK | typeof JUDGE_QUESTION,
  tasks: readonly NewTask[],
): Promise<void> {
  const isQuestion = topic === JUDGE_QUESTION;
  const data = tasks.map((task) => ({ ...task, id: uuid(), orgId, jobId, isQuestion }));
  await tx.judgeTask.createMany({ data });
  await interleaveJobs(
    tx,
    { orgId, topic, payload: { jobId } },
    data.map(({ id }) => id),
  );
}

/** Null once it has ended. The lock waits for an earlier worker's last change to it. */
export function findTask(db: Database, queued: Job): Promise<Task | null> {
  return db.inTenant(queued.orgId, async (tx) => {
    await lockJudging(tx, queued.orgId);
    const task = await tx.judgeTask.findUnique({
      where: { id: queued.id },
      include: { job: true },
    });
    return task && { ...task, queued };
  });
}

/**
 * Runs work under the lock, with the job as it is now. If another worker has taken the task
 * over, nothing runs: that is what keeps a criterion to one judgement and one charge.
 */
export function whileHolding<T>(
  db: Database,
  { id, orgId, queued }: Task,
  work: (tx: Tx, job: Rows.JudgeJob) => Promise<T>,
): Promise<T | undefined> {
  return db.inTenant(orgId, async (tx) => {
    await lockJudging(tx, orgId);
    const job = await tx.judgeJob.findFirst({ where: { tasks: { some: { id } } } });
    return job && (await holdsLease(tx, queued)) ? work(tx, job) : undefined;
  });
}

export async function updateTask(
  tx: Tx,
  { id }: Task,
  data: Partial<Pick<Task, 'scenarioIds' | 'isAsking' | 'attempts'>>,
): Promise<void> {
  await tx.judgeTask.updateMany({ where: { id }, data });
}

export async function endTask(tx: Tx, { id, jobId }: Task): Promise<void> {
  await tx.judgeTask.deleteMany({ where: { id } });
  await finishIfDone(tx, jobId);
}

/** Names a question's reservation. Whoever takes the task over finds it by this. */
export function callIdOf({ id, orgId }: Task): CallId {
  return { purpose: JUDGING, orgId, id };
}
