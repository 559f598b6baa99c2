import { Injectable } from '@nestjs/common';
import { Ledger, type ReserveOutcome, type ReserveRequest } from '#credits';
import { Config, type Rows, type Tx } from '#platform';
import { ModelClient, type ModelReply } from './model-client.js';
import { digestInput, inputBytesOf, type ModelRequest, type Purpose } from './model-request.js';
import { costOf, worstCost } from './pricing.js';
import type { ProviderFailure } from './provider-failure.js';

const HOLD_MARGIN_SECONDS = 60;

/** Names one call, so that it is paid for once, whichever worker makes it. */
export interface CallId {
  purpose: Purpose;
  orgId: string;
  id: string;
}

/** One without a project cannot be recorded or cached. */
type Call = CallId & ModelRequest & { projectId: string | null };
export type MeteredCall = Call & { projectId: string };

type Payer = Pick<ReserveRequest, 'memberId' | 'tokenId' | 'invocation'>;

/** A job's row says who asked for it, and with what budget. */
interface PayingJob extends Pick<Payer, 'memberId' | 'tokenId'> {
  id: string;
  budget: bigint | null;
}

type Admission<Answer> =
  | { status: 'cached'; answer: Answer }
  | { status: 'reserved' }
  | { status: 'wait' }
  | { status: 'exhausted'; message: string };

/**
 * The one way to a model: look in the cache, `reserve`, `ask`, and then `settle` or `release`.
 * All but `ask` run in the caller's transaction, so its own rows change together with the charge.
 */
@Injectable()
export class MeteredModel {
  constructor(
    private readonly config: Config,
    private readonly client: ModelClient,
    private readonly ledger: Ledger,
  ) {}

  /** The project's latest reply to the same input. */
  findCached(tx: Tx, call: MeteredCall): Promise<Rows.ModelCall | null> {
    const where = { projectId: call.projectId, inputDigest: digestInput(call) };
    return tx.modelCall.findFirst({ where, orderBy: { id: 'desc' } });
  }

  /** Takes the cached reply if `read` can use it, and otherwise reserves the call. */
  async admit<Answer>(
    tx: Tx,
    call: MeteredCall,
    { id, budget, memberId, tokenId }: PayingJob,
    read: (cached: Rows.ModelCall) => Answer | null,
  ): Promise<Admission<Answer>> {
    const cached = await this.findCached(tx, call);
    const answer = cached && read(cached);
    if (answer !== null) {
      // A worker that died with this call may have left a reservation.
      await this.release(tx, call);
      return { status: 'cached', answer };
    }
    const invocation = { id, cap: budget === null ? null : Number(budget) };
    const outcome = await this.reserve(tx, call, { memberId, tokenId, invocation });
    if (outcome.status === 'settled') throw new Error('A question outlived its own settlement.');
    if (outcome.status === 'reserved' || outcome.status === 'wait') {
      return { status: outcome.status };
    }
    return { status: 'exhausted', message: outcome.limit.message };
  }

  /** Holds the most that the call can cost. */
  reserve(tx: Tx, call: Call, payer: Payer): Promise<ReserveOutcome> {
    return this.ledger.reserve(tx, {
      ...payer,
      ...keyOf(call),
      projectId: call.projectId,
      amount: worstCost(call.model, inputBytesOf(call)),
      drawsOnBalance: call.model.drawsOnBalance,
      model: call.model.model,
      purpose: call.purpose.name,
      ttlSeconds: this.config.judge.timeoutSeconds + HOLD_MARGIN_SECONDS,
    });
  }

  ask(call: Call, signal: AbortSignal): Promise<ModelReply | ProviderFailure> {
    return this.client.ask(call, signal);
  }

  /** Charges for the reply and records it, which also puts it in the cache. */
  async settle(tx: Tx, call: MeteredCall, reply: ModelReply): Promise<Rows.ModelCall> {
    const { orgId, projectId, purpose, model } = call;
    const charged = await this.charge(tx, call, reply);
    return tx.modelCall.create({
      data: {
        ...reply,
        orgId,
        projectId,
        inputDigest: digestInput(call),
        provider: model.provider,
        model: model.model,
        promptVersion: purpose.promptVersion,
        charged,
      },
    });
  }

  /** Charges for a reply that is not kept. Returns the micro-credits. */
  async charge(tx: Tx, call: Call, reply: ModelReply): Promise<number> {
    const { charged } = await this.ledger.settle(tx, {
      ...keyOf(call),
      amount: costOf(call.model, inputBytesOf(call), reply),
      inputTokens: reply.inputTokens ?? 0,
      outputTokens: reply.outputTokens ?? 0,
    });
    return charged;
  }

  /** Frees the call's reservation, if it has one. */
  release(tx: Tx, call: CallId): Promise<void> {
    return this.ledger.release(tx, keyOf(call));
  }
}

function keyOf({ purpose, orgId, id }: CallId): Pick<ReserveRequest, 'orgId' | 'key'> {
  return { orgId, key: `${purpose.name}:${id}` };
}
