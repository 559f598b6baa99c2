import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  checkCase,
  type FileSource,
  gradeReply,
  poseQuestion,
  RULES_VERSION,
  type TrialCase,
} from '#core';
import { caseOf } from '#formats';
import { readModelCalls } from '#models';
import {
  addToOutboxOnce,
  type Continuation,
  Database,
  type Job,
  JobHandler,
  Prisma,
  type Tx,
} from '#platform';
import { Id, type JudgedCriterion } from '#protocol';
import { RUN_REGRADED, TrialReader } from '#runs';
import { type JudgedResult, readJudgedResults } from '../results/judged-results.js';
import { readCriteria, saveCriteria } from '../results/judgement-store.js';
import { lockJudging } from '../judging-lock.js';
import { PatternThreads } from './pattern-threads.js';

const RESULTS_A_TURN = 20;

/** Whether a judgement of the revision is from earlier rules. If so, its regrading is asked for. */
export async function isBeingRegraded(tx: Tx, orgId: string, revisionId: string): Promise<boolean> {
  if ((await listOutdated(tx, revisionId, Prisma.sql`LIMIT 1`)).length === 0) return false;
  await addToOutboxOnce(tx, { orgId, topic: RUN_REGRADED, payload: { revisionId } });
  return true;
}

/** Grades judgements again under today's rules. It asks no model, and so costs nothing. */
@Injectable()
export class RegradeJudgementsJob extends JobHandler {
  readonly topic = RUN_REGRADED;
  readonly concurrency = 2;

  constructor(
    private readonly db: Database,
    private readonly patterns: PatternThreads,
    private readonly trials: TrialReader,
  ) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<Continuation | undefined> {
    const { revisionId } = z.object({ revisionId: Id }).parse(payload);
    const count = await this.regrade(orgId, revisionId, Prisma.sql`LIMIT ${RESULTS_A_TURN}`);
    return count > 0 ? { againInMs: 0 } : undefined;
  }

  /** Returns how many it found. `which` narrows the revision's outdated judgements. */
  async regrade(orgId: string, revisionId: string, which: Prisma.Sql): Promise<number> {
    const outdated = await this.db.inTenant(orgId, (tx) => listOutdated(tx, revisionId, which));
    for (const { project_id: projectId, scenario_id: scenarioId, digest } of outdated) {
      const [stored] = await this.trials.open(orgId, revisionId, {
        scenarioIds: [scenarioId],
        digest,
      });
      if (!stored) continue;
      const trial = caseOf(stored.open);
      const fresh = await checkCase(trial, this.patterns.run);
      await this.db.inTenant(orgId, async (tx) => {
        await lockJudging(tx, orgId);
        const same = Prisma.sql`AND digest = ${digest}`;
        if ((await listOutdated(tx, revisionId, same)).length === 0) return;
        const earlier = (await readCriteria(tx, projectId, [digest])).get(digest) ?? [];
        const criteria = await carryOver(tx, stored.source, trial, { earlier, fresh });
        await saveCriteria(tx, { orgId, projectId }, new Map([[digest, criteria]]));
      });
    }
    return outdated.length;
  }
}

function listOutdated(tx: Tx, revisionId: string, which: Prisma.Sql): Promise<JudgedResult[]> {
  return readJudgedResults(tx, revisionId, Prisma.sql`AND rules < ${RULES_VERSION} ${which}`);
}

/**
 * A check takes its fresh result. A model's Fail stays, and its other replies are read again. A
 * failure also stays where the check could not be run again, as when its evidence was purged.
 */
async function carryOver(
  tx: Tx,
  source: FileSource,
  trial: TrialCase,
  { earlier, fresh }: Record<'earlier' | 'fresh', readonly JudgedCriterion[]>,
): Promise<JudgedCriterion[]> {
  const carry = async (now: JudgedCriterion): Promise<JudgedCriterion> => {
    const before = earlier.find(({ id }) => id === now.id);
    if (before?.status === 'failed' && now.reason === 'agent_never_ran') return before;
    if (!before?.by_model || !now.by_model) return now;
    if (before.status === 'failed') return before;
    if (before.model_call_id === null) {
      return before.status === 'passed' || now.status !== 'unjudged' ? now : before;
    }

    const [call] = await readModelCalls(tx, [before.model_call_id]);
    const question = await poseQuestion(source, trial, now, Infinity);
    return !call || 'status' in question ? now : { ...before, ...gradeReply(call, question) };
  };
  const criteria: JudgedCriterion[] = [];
  for (const criterion of fresh) criteria.push(await carry(criterion));
  const unchecked = earlier.filter(({ id }) => !fresh.some((now) => now.id === id));
  return [...criteria, ...unchecked.filter(({ status }) => status === 'failed')];
}
