import type { MeteredModel } from '#models';
import {
  type Continuation,
  type Database,
  isOutage,
  type Job,
  JobHandler,
  type Logger,
} from '#platform';
import { stopJob, survives } from '../jobs/job-state.js';
import { callIdOf, endTask, findTask, type Task, updateTask, whileHolding } from './tasks.js';

const MAX_ATTEMPTS = 5;
const AFTER_AN_OUTAGE: Continuation = { againInMs: 2000 };

/** What checks and questions share: a task that keeps failing ends its job, and holds no credits. */
export abstract class TaskJob extends JobHandler {
  protected abstract readonly db: Database;
  protected abstract readonly model: MeteredModel;
  protected abstract readonly logger: Logger;

  protected abstract perform(task: Task): Promise<Continuation | undefined>;

  async handle(queued: Job): Promise<Continuation | undefined> {
    const task = await findTask(this.db, queued);
    if (!task) return undefined;
    if (queued.attempt > MAX_ATTEMPTS || !survives(task.job.stop, task)) {
      await this.abandon(task);
      return undefined;
    }
    try {
      return await this.perform(task);
    } catch (error) {
      await whileHolding(this.db, task, async (tx) => {
        await this.model.release(tx, callIdOf(task));
        await updateTask(tx, task, { isAsking: false });
      });
      if (queued.signal.aborted) return { againInMs: 0 };
      if (!isOutage(error)) throw error;
      // It says nothing about the task, and so must not use up its attempts.
      this.logger.pino.warn({ err: error, judge_job_id: task.jobId }, 'judge task put off');
      return AFTER_AN_OUTAGE;
    }
  }

  private async abandon(task: Task): Promise<void> {
    await whileHolding(this.db, task, async (tx, job) => {
      await this.model.release(tx, callIdOf(task));
      const message = "A part of the work failed repeatedly. The worker's log has the cause.";
      if (job.stop === null) await stopJob(tx, job.id, 'failed', message);
      await endTask(tx, task);
    });
  }
}
