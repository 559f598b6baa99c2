import type { MeteredModel } from '#models';
import { type Continuation, type Database, type Job, JobHandler } from '#platform';
import { stopJob, survives } from '../jobs/job-state.js';
import { callIdOf, endTask, findTask, type Task, updateTask, whileHolding } from './tasks.js';

const MAX_ATTEMPTS = 5;

/** What checks and questions share: a task that keeps failing ends its job, and holds no credits. */
export abstract class TaskJob extends JobHandler {
  protected abstract readonly db: Database;
  protected abstract readonly model: MeteredModel;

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
      throw error;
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
