import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  type CallId,
  findModel,
  type MeteredCall,
  MeteredModel,
  type ModelReply,
  OWN_FAULT,
  type ProviderFailure,
  retryDelayMs,
} from '#models';
import {
  Config,
  type Continuation,
  Database,
  isOutage,
  type Job,
  JobHandler,
  Logger,
  type Rows,
  type Tx,
} from '#platform';
import type { AuthoringAnswer } from '#protocol';
import { AUTHORING_TURN, lockJob, stopJob } from './job-row.js';
import { readAnswer, type Task, TASKS } from './prompts.js';

const Payload = z.object({ jobId: z.string() });
const PurposeName = z.enum(['explore', 'generate']);
const AT_ONCE: Continuation = { againInMs: 0 };
const AFTER_A_REST: Continuation = { againInMs: 250 };

type Row = Rows.AuthoringJob;

/** Asks one question of a job, and then goes to the back of the queue, so that jobs take turns. */
@Injectable()
export class AuthoringTurnJob extends JobHandler {
  readonly topic = AUTHORING_TURN;
  readonly concurrency: number;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly model: MeteredModel,
    private readonly logger: Logger,
  ) {
    super();
    this.concurrency = config.judge.concurrency;
  }

  async handle({ orgId, payload, signal }: Job): Promise<Continuation | undefined> {
    const { jobId } = Payload.parse(payload);
    const withJob = <T>(work: (tx: Tx, job: Row) => Promise<T>): Promise<T | undefined> =>
      this.db.inTenant(orgId, async (tx) => {
        const job = await lockJob(tx, jobId);
        return job?.finishedAt === null ? work(tx, job) : undefined;
      });
    try {
      const call = await withJob((tx, job) => this.admit(tx, job));
      if (call === undefined || 'againInMs' in call) return call;
      const outcome = await this.model.ask(call, signal);
      return await withJob((tx, job) => {
        // A turn may run twice. The question's one reservation lets only one of them charge.
        if (callIdOf(job).id !== call.id) return Promise.resolve(AT_ONCE);
        return 'reason' in outcome
          ? this.fail(tx, job, outcome)
          : this.settle(tx, job, call, outcome);
      });
    } catch (err) {
      if (signal.aborted) return AT_ONCE;
      // The scheduler tries again, and it costs the job none of its attempts.
      if (isOutage(err)) throw err;
      this.logger.pino.error({ err, org_id: orgId, authoring_job_id: jobId }, 'authoring failed');
      return withJob((tx, job) => this.fail(tx, job, OWN_FAULT));
    }
  }

  /** The call to make, when to come back, or nothing once the job has ended. */
  private async admit(tx: Tx, job: Row): Promise<MeteredCall | Continuation | undefined> {
    const prompt = job.prompts[job.answers.length];
    if (prompt === undefined) {
      await this.model.release(tx, callIdOf(job));
      const data = { prompts: [], finishedAt: new Date() };
      await tx.authoringJob.updateMany({ where: { id: job.id }, data });
      return undefined;
    }
    const model = await findModel(tx, job.orgId, this.config);
    if (!model) {
      await stopJob(tx, job.id, 'failed', 'The model was removed before it was asked.');
      return AT_ONCE;
    }
    const task = taskOf(job);
    const call = {
      ...callIdOf(job),
      projectId: job.projectId,
      model,
      instructions: task.instructions,
      prompt,
    };

    const admission = await this.model.admit(tx, call, job, (cached) => {
      const answer = readAnswer(task, cached);
      return job.retry && answer.problem !== null ? null : answer;
    });
    if (admission.status === 'reserved') return call;
    if (admission.status === 'wait') return AFTER_A_REST;
    if (admission.status === 'cached') {
      return record(tx, job, admission.answer, { cacheHits: job.cacheHits + 1 });
    }
    await stopJob(tx, job.id, 'exhausted', admission.message);
    return AT_ONCE;
  }

  /** The charge and the answer are one transaction, so neither exists without the other. */
  private async settle(
    tx: Tx,
    job: Row,
    call: MeteredCall,
    reply: ModelReply,
  ): Promise<Continuation> {
    const { charged } = await this.model.settle(tx, call, reply);
    return record(tx, job, readAnswer(taskOf(job), reply), { spent: job.spent + charged });
  }

  private async fail(tx: Tx, job: Row, failure: ProviderFailure): Promise<Continuation> {
    await this.model.release(tx, callIdOf(job));
    if (job.stop !== null) return AFTER_A_REST;
    const attempts = job.attempts + 1;
    await tx.authoringJob.updateMany({ where: { id: job.id }, data: { attempts } });
    const delayMs = retryDelayMs(failure, attempts);
    if (delayMs === null) await stopJob(tx, job.id, 'failed', failure.message);
    return { againInMs: delayMs ?? 0 };
  }
}

function taskOf(job: Row): Task {
  return TASKS[PurposeName.parse(job.purpose)];
}

/** Of the first question that has no answer. */
function callIdOf(job: Row): CallId {
  return { purpose: taskOf(job).purpose, orgId: job.orgId, id: `${job.id}:${job.answers.length}` };
}

async function record(
  tx: Tx,
  job: Row,
  answer: AuthoringAnswer,
  counts: Partial<Pick<Row, 'spent' | 'cacheHits'>>,
): Promise<Continuation> {
  await tx.authoringJob.updateMany({
    where: { id: job.id },
    data: { ...counts, attempts: 0, answers: { push: JSON.stringify(answer) } },
  });
  return AT_ONCE;
}
