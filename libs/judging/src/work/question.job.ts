import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { gradeReply, isDecided, poseQuestion, type Question, type Ruling, unverified } from '#core';
import { caseOf } from '#formats';
import {
  MAX_RETRY_AFTER_MS,
  type MeteredCall,
  MeteredModel,
  type ModelReply,
  type ProviderFailure,
  retryDelayMs,
} from '#models';
import { Config, type Continuation, Database, Logger, type Rows, type Tx } from '#platform';
import { TrialReader } from '#runs';
import { pauseQuestions, stopJob } from '../jobs/job-state.js';
import { closeQuestion, findOpenQuestion, mustWait } from './question-rows.js';
import { TaskJob } from './task-job.js';
import { callIdOf, endTask, JUDGE_QUESTION, type Task, updateTask, whileHolding } from './tasks.js';

/** After so many unanswered questions in a row, the provider is taken to be down. */
const MAX_PROVIDER_FAILURES = 20;
const WAIT_MS = 250;

type Call = MeteredCall & Question & { task: Task };

/** Has one criterion judged by the model: from the cache, or else reserved, asked and settled. */
@Injectable()
export class QuestionJob extends TaskJob {
  readonly topic = JUDGE_QUESTION;
  readonly concurrency: number;
  override readonly orgConcurrency: number;

  constructor(
    private readonly config: Config,
    protected readonly db: Database,
    protected readonly model: MeteredModel,
    protected readonly logger: Logger,
    private readonly trials: TrialReader,
  ) {
    super();
    this.concurrency = config.judge.concurrency;
    this.orgConcurrency = config.judge.orgConcurrency;
  }

  protected async perform(task: Task): Promise<Continuation | undefined> {
    const call = await this.prepare(task);
    if (call === 'wait') return waitInSlot();
    if (call === null || 'status' in call) {
      await whileHolding(this.db, task, (tx) => this.closeForFree(tx, task, call));
      return undefined;
    }
    const admission = await whileHolding(this.db, task, (tx, job) => this.admit(tx, job, call));
    if (admission === 'wait') return waitInSlot();
    if (admission !== 'reserved') return undefined;

    const outcome = await this.model.ask(call, task.queued.signal);
    return whileHolding(this.db, task, (tx, job) =>
      'reason' in outcome
        ? this.recordFailure(tx, job, call, outcome)
        : this.recordReply(tx, call, outcome),
    );
  }

  /** The call to make, a ruling that takes none, or null if the question is no longer open. */
  private async prepare(task: Task): Promise<Call | Ruling | 'wait' | null> {
    const { orgId, job, scenarioIds } = task;
    const open = await this.db.inTenant(orgId, async (tx) =>
      (await mustWait(tx, task)) ? 'wait' : findOpenQuestion(tx, this.config, task),
    );
    if (open === null || open === 'wait') return open;
    const { criterion, model } = open;
    if (!model) return unverified('no_model', 'The model was removed before it was asked.');

    const choice = {
      scenarioIds,
      digest: task.digest ?? undefined,
      maxOutputBytes: model.maxInputBytes,
    };
    const [trial] = await this.trials.open(orgId, job.revisionId, choice);
    if (!trial) throw new Error('A question names no trial.');
    const posed = await poseQuestion(
      trial.source,
      caseOf(trial.open),
      criterion,
      model.maxInputBytes,
    );
    if ('status' in posed) return posed;
    return { ...posed, ...callIdOf(task), projectId: job.projectId, model, task };
  }

  private async admit(tx: Tx, job: Rows.JudgeJob, call: Call): Promise<'reserved' | 'wait' | null> {
    const { task } = call;
    if (await this.answerFromCache(tx, call)) return null;
    if (job.stop === null) {
      if (await mustWait(tx, task)) return 'wait';
      const outcome = await this.model.reserve(tx, call, {
        memberId: job.memberId,
        tokenId: job.tokenId,
        invocation: { id: job.id, cap: job.budget === null ? null : Number(job.budget) },
      });
      if (outcome.status === 'reserved') {
        await updateTask(tx, task, { isAsking: true });
        return 'reserved';
      }
      if (outcome.status === 'settled') throw new Error('A task outlived its own settlement.');
      if (outcome.status === 'wait') return 'wait';
      await stopJob(tx, job.id, 'exhausted', outcome.limit.message);
    }
    await this.model.release(tx, callIdOf(task));
    await endTask(tx, task);
    return null;
  }

  private async answerFromCache(tx: Tx, call: Call): Promise<boolean> {
    const { task } = call;
    const { retry, createdAt } = task.job;
    const cached = await this.model.findCached(tx, call);
    if (!cached) return false;
    const ruling = gradeReply(cached, call);
    if (retry && !isDecided(ruling.status) && cached.createdAt < createdAt) return false;
    await tx.judgeJob.updateMany({
      where: { id: task.jobId },
      data: { cacheHits: { increment: 1 } },
    });
    await this.closeForFree(tx, task, ruling, cached);
    return true;
  }

  /** A worker that died with this task may have left a reservation. */
  private async closeForFree(
    tx: Tx,
    task: Task,
    ruling: Ruling | null,
    from?: Rows.ModelCall,
  ): Promise<void> {
    await this.model.release(tx, callIdOf(task));
    const origin = { model: from?.model ?? null, model_call_id: from?.id ?? null };
    await closeQuestion(tx, task, ruling && { ...ruling, ...origin });
  }

  /** The charge and the judgement are one transaction, so neither exists without the other. */
  private async recordReply(tx: Tx, call: Call, reply: ModelReply): Promise<undefined> {
    const { task, model } = call;
    const stored = await this.model.settle(tx, call, reply);
    await tx.judgeJob.updateMany({
      where: { id: task.jobId },
      data: { spent: { increment: stored.charged }, providerFailures: 0 },
    });
    const ruling = gradeReply(stored, call);
    await closeQuestion(tx, task, { ...ruling, model: model.model, model_call_id: stored.id });
  }

  private async recordFailure(
    tx: Tx,
    job: Rows.JudgeJob,
    { task }: Call,
    failure: ProviderFailure,
  ): Promise<Continuation | undefined> {
    const { reason, message, retryAfterMs } = failure;
    const attempts = task.attempts + 1;
    const delayMs = retryDelayMs(failure, attempts);
    const isAwayForLong = retryAfterMs > MAX_RETRY_AFTER_MS;
    if (retryAfterMs > 0 && !isAwayForLong) await pauseQuestions(tx, job.id, retryAfterMs);
    if (delayMs !== null && job.stop === null) {
      await this.model.release(tx, callIdOf(task));
      await updateTask(tx, task, { attempts, isAsking: false });
      return { againInMs: delayMs };
    }
    const providerFailures = job.providerFailures + 1;
    await tx.judgeJob.updateMany({ where: { id: job.id }, data: { providerFailures } });
    if (isAwayForLong || providerFailures >= MAX_PROVIDER_FAILURES) {
      await stopJob(tx, job.id, 'failed', `${message} Judge the run again later.`);
    }
    await this.closeForFree(tx, task, unverified(reason, message));
    return undefined;
  }
}

/** The org's next questions would most likely wait too, and a free slot would go through them all. */
function waitInSlot(): Promise<Continuation> {
  return sleep(WAIT_MS, { againInMs: 0 });
}
