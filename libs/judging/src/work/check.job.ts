import { Injectable } from '@nestjs/common';
import { checkCase, listOpenQuestions, mergeCriteria } from '#core';
import { caseOf } from '#formats';
import { findModel, MeteredModel } from '#models';
import { Config, type Continuation, Database, Logger, Prisma, type Rows, type Tx } from '#platform';
import { groupBy, type JudgedCriterion } from '#protocol';
import { TrialReader } from '#runs';
import { readCriteria, saveCriteria } from '../results/judgement-store.js';
import { PatternThreads } from './pattern-threads.js';
import { RegradeJudgementsJob } from './regrade.js';
import { TaskJob } from './task-job.js';
import {
  addTasks,
  endTask,
  JUDGE_CHECK,
  JUDGE_QUESTION,
  type NewTask,
  type Task,
  updateTask,
  whileHolding,
} from './tasks.js';

/** Slow patterns end the turn early, and the rest of the batch waits for another. */
const TURN_MS = 3000;

interface Checked {
  scenarioId: string;
  digest: string;
  criteria: JudgedCriterion[];
}

/** Runs the checks that need no model on a batch of scenarios, and queues what does need one. */
@Injectable()
export class CheckJob extends TaskJob {
  readonly topic = JUDGE_CHECK;
  readonly concurrency = 4;

  constructor(
    private readonly config: Config,
    protected readonly db: Database,
    protected readonly model: MeteredModel,
    protected readonly logger: Logger,
    private readonly patterns: PatternThreads,
    private readonly trials: TrialReader,
    private readonly regrader: RegradeJudgementsJob,
  ) {
    super();
  }

  protected async perform(task: Task): Promise<Continuation | undefined> {
    // A stored Pass or Fail is kept below, so it must be one of today's rules.
    await this.regrader.regrade(
      task.orgId,
      task.job.revisionId,
      Prisma.sql`AND scenario_id = ANY (${task.scenarioIds}::text[])`,
    );
    const { checked, left } = await this.check(task);
    await whileHolding(this.db, task, async (tx, job) => {
      const questions = await this.save(tx, job, checked);
      await tx.judgeJob.updateMany({
        where: { id: job.id },
        data: {
          scenariosDone: { increment: task.scenarioIds.length - left.length },
          questions: { increment: questions.length },
        },
      });
      if (job.stop === null && questions.length > 0) {
        await addTasks(tx, job, JUDGE_QUESTION, questions);
      }
      await (left.length > 0 ? updateTask(tx, task, { scenarioIds: left }) : endTask(tx, task));
    });
    return left.length > 0 ? { againInMs: 0 } : undefined;
  }

  /** `left` has the scenarios that there was no time for. */
  private async check({ job, scenarioIds }: Task): Promise<{ checked: Checked[]; left: string[] }> {
    const trials = await this.trials.open(job.orgId, job.revisionId, { scenarioIds });
    const deadline = performance.now() + TURN_MS;
    const checked: Checked[] = [];
    const left: string[] = [];
    for (const [scenarioId, attempts] of groupBy(trials, (trial) => trial.scenario_id)) {
      if (checked.length > 0 && performance.now() > deadline) {
        left.push(scenarioId);
        continue;
      }
      for (const { open, evidence_digest: digest } of attempts) {
        const criteria = await checkCase(caseOf(open), this.patterns.run);
        checked.push({ scenarioId, digest, criteria });
      }
    }
    return { checked, left };
  }

  /** Returns the questions that are left for the model. */
  private async save(tx: Tx, job: Rows.JudgeJob, checked: readonly Checked[]): Promise<NewTask[]> {
    const hasModel = (await findModel(tx, job.orgId, this.config)) !== null;
    const stored = await readCriteria(
      tx,
      job.projectId,
      checked.map(({ digest }) => digest),
    );
    const merged = checked.map((one) => ({
      ...one,
      criteria: mergeCriteria(stored.get(one.digest) ?? [], one.criteria, hasModel),
    }));
    await saveCriteria(tx, job, new Map(merged.map(({ digest, criteria }) => [digest, criteria])));
    if (!hasModel) return [];
    return merged.flatMap(({ scenarioId, digest, criteria }) =>
      listOpenQuestions(criteria).map(({ id }) => ({
        scenarioIds: [scenarioId],
        digest,
        criterionId: id,
      })),
    );
  }
}
