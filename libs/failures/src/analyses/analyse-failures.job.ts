import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  HYPOTHESIS_PROMPT_VERSION,
  HypothesisReply,
  poseHypothesis,
  type Question,
  readHypothesis,
} from '#core';
import {
  findModel,
  type MeteredCall,
  MeteredModel,
  type ModelReply,
  OWN_FAULT,
  type ProviderFailure,
  type Purpose,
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
import type { Analysis, Hypothesis } from '#protocol';
import { sha256 } from '#protocol/node';
import { readExamples, TrialReader } from '#runs';
import { ANALYSE_FAILURES } from './analysis-rows.js';

const Payload = z.object({ requestId: z.string() });
const NEXT: Continuation = { againInMs: 0 };
const WHEN_CREDITS_ARE_FREE: Continuation = { againInMs: 250 };
const PURPOSE: Purpose = {
  name: 'rca',
  promptVersion: HYPOTHESIS_PROMPT_VERSION,
  reply: { name: 'hypothesis', schema: HypothesisReply },
};

type Row = Rows.FailureAnalysis;
type Call = MeteredCall & Question;

/** Asks about one group at a turn, largest first, so that a small budget goes where it tells most. */
@Injectable()
export class AnalyseFailuresJob extends JobHandler {
  readonly topic = ANALYSE_FAILURES;
  readonly concurrency = 4;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly trials: TrialReader,
    private readonly model: MeteredModel,
    private readonly logger: Logger,
  ) {
    super();
  }

  async handle({ orgId, payload, signal }: Job): Promise<Continuation | undefined> {
    const where = { ...Payload.parse(payload), status: 'pending' };
    const row = await this.db.inTenant(orgId, (tx) =>
      tx.failureAnalysis.findFirst({ where, orderBy: { position: 'asc' } }),
    );
    if (!row) return undefined;
    const transact = <T>(work: (tx: Tx) => Promise<T>): Promise<T> => this.db.inTenant(orgId, work);
    try {
      const call = await this.prepare(row);
      if (typeof call === 'string') return await transact((tx) => finish(tx, row, 'failed', call));
      const instead = await transact((tx) => this.admit(tx, row, call));
      if (instead) return instead;
      const answer = await this.model.ask(call, signal);
      return await transact((tx) =>
        'reason' in answer ? this.fail(tx, row, answer) : this.settle(tx, row, call, answer),
      );
    } catch (err) {
      if (signal.aborted) return NEXT;
      if (isOutage(err)) throw err;
      this.logger.pino.error({ err, org_id: orgId, analysis_id: row.id }, 'analysis failed');
      return transact((tx) => this.fail(tx, row, OWN_FAULT));
    }
  }

  /** The prompt is made anew at each turn and never stored. A string says why there is none. */
  private async prepare({
    id,
    orgId,
    projectId,
    revisionId,
    scenarioIds,
  }: Row): Promise<Call | string> {
    const keys = scenarioIds.map((scenario) => ({
      revision_id: revisionId,
      scenario_id: scenario,
    }));
    const { model, findings } = await this.db.inTenant(orgId, async (tx) => ({
      model: await findModel(tx, orgId, this.config),
      findings: await readExamples(tx, keys),
    }));
    const [example] = findings;
    if (!model) return 'The model was removed before it was asked.';
    if (!example) return 'These scenarios no longer fail.';
    const choice = { scenarioIds: [example.scenario_id], trial: example.trial };
    const [stored] = await this.trials.open(orgId, revisionId, choice);
    const evidence = {
      findings,
      definition: stored?.open.definition ?? null,
      conversation: stored?.open.conversation() ?? null,
    };
    const question = poseHypothesis(evidence, model.maxInputBytes, sha256);
    return { ...question, purpose: PURPOSE, id, orgId, projectId, model };
  }

  /** Null when the call is reserved, and may be made. */
  private async admit(tx: Tx, row: Row, call: Call): Promise<Continuation | null> {
    if (!(await holdIfPending(tx, row))) return NEXT;
    const admission = await this.model.admit(tx, call, { ...row, id: row.requestId }, (cached) => {
      const answer = readHypothesis(cached, call);
      return row.retry && typeof answer === 'string' ? null : answer;
    });
    if (admission.status === 'reserved') return null;
    if (admission.status === 'wait') return WHEN_CREDITS_ARE_FREE;
    if (admission.status === 'cached') return record(tx, row, admission.answer, 0n);
    return finish(tx, row, 'exhausted', admission.message);
  }

  private async settle(tx: Tx, row: Row, call: Call, reply: ModelReply): Promise<Continuation> {
    if (await holdIfPending(tx, row)) {
      const stored = await this.model.settle(tx, call, reply);
      return record(tx, row, readHypothesis(stored, call), stored.charged);
    }
    // Its evidence was erased meanwhile, or another worker has answered. A call is charged once.
    await this.model.charge(tx, call, reply);
    return NEXT;
  }

  private async fail(tx: Tx, row: Row, failure: ProviderFailure): Promise<Continuation> {
    await holdIfPending(tx, row);
    await this.model.release(tx, { purpose: PURPOSE, orgId: row.orgId, id: row.id });
    const attempts = row.attempts + 1;
    const delayMs = retryDelayMs(failure, attempts);
    if (delayMs !== null) {
      await tx.failureAnalysis.updateMany({ where: { id: row.id }, data: { attempts } });
      return { againInMs: delayMs };
    }
    if (failure.isOfQuestion) return finish(tx, row, 'failed', failure.message);
    // A provider that is down, or refuses the key, would fail the request's other questions too.
    await tx.failureAnalysis.updateMany({
      where: { requestId: row.requestId, status: 'pending' },
      data: { status: 'failed', message: failure.message },
    });
    return NEXT;
  }
}

/** Take it before the ledger's lock. */
async function holdIfPending(tx: Tx, { id }: Row): Promise<boolean> {
  const held = await tx.$executeRaw`
    SELECT FROM failure_analyses WHERE id = ${id}::uuid AND status = 'pending' FOR UPDATE`;
  return held > 0;
}

async function record(
  tx: Tx,
  { id }: Row,
  answer: Hypothesis | string,
  spent: bigint,
): Promise<Continuation> {
  const data =
    typeof answer === 'string'
      ? { status: 'unusable', message: answer }
      : { status: 'done', hypothesis: answer };
  await tx.failureAnalysis.updateMany({ where: { id }, data: { ...data, spent } });
  return NEXT;
}

async function finish(
  tx: Tx,
  { id }: Row,
  status: Analysis['status'],
  message: string,
): Promise<Continuation> {
  await tx.failureAnalysis.updateMany({
    where: { id, status: 'pending' },
    data: { status, message },
  });
  return NEXT;
}
