import { Injectable } from '@nestjs/common';
import { Webhook as Signer } from 'standardwebhooks';
import { z } from 'zod';
import {
  type Continuation,
  Database,
  type Job,
  JobHandler,
  OutboundClient,
  type Rows,
  SecretBox,
  VERSION,
} from '#platform';
import { Id, messageOf, readRetryAfterMs } from '#protocol';
import { DELIVERY_TOPIC, TEST_EVENT } from './deliveries.js';
import { nextAttemptAt } from './retry-policy.js';
import { readSlackError } from './slack-message.js';
import { openSecret } from './webhook-secrets.js';

const TIMEOUT_MS = 10_000;

const Payload = z.object({ deliveryId: Id });

interface Answer {
  status: number | null;
  retryAfterMs: number;
  /** Null when the receiver took the event. */
  error: string | null;
}

/** Makes one attempt. A worker that dies before recording it sends again, with the same id. */
@Injectable()
export class DeliverWebhookJob extends JobHandler {
  readonly topic = DELIVERY_TOPIC;
  readonly concurrency = 32;
  override readonly orgConcurrency = 8;

  constructor(
    private readonly db: Database,
    private readonly outbound: OutboundClient,
    private readonly secrets: SecretBox,
  ) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<Continuation | undefined> {
    const { deliveryId: id } = Payload.parse(payload);
    const where = { id, state: 'pending' } as const;
    const delivery = await this.db.inTenant(orgId, (tx) =>
      tx.webhookDelivery.findFirst({ where, include: { webhook: true } }),
    );
    if (!delivery) return undefined;
    // A worker may have died between recording an attempt and putting the job back.
    const { attempts, nextAttemptAt: dueAt } = delivery;
    if (attempts > 0 && dueAt && dueAt > new Date()) return againAt(dueAt);

    const answer = await this.send(delivery.webhook, delivery).catch(noAnswer);
    const now = new Date();
    const attempt = attempts + 1;
    const mayRetry = answer.error !== null && delivery.type !== TEST_EVENT;
    const next = mayRetry ? nextAttemptAt({ ...answer, attempt }, now) : null;
    const stateOfFailure = next ? 'pending' : 'failed';
    const { count } = await this.db.inTenant(orgId, (tx) =>
      tx.webhookDelivery.updateMany({
        where: { ...where, attempts },
        data: {
          state: answer.error === null ? 'delivered' : stateOfFailure,
          attempts: attempt,
          lastStatus: answer.status,
          lastError: answer.error,
          lastAttemptAt: now,
          nextAttemptAt: next,
        },
      }),
    );
    // If another attempt was recorded meanwhile, the row says what is next.
    if (count === 0) return { againInMs: 0 };
    return next ? againAt(next) : undefined;
  }

  private async send(webhook: Rows.Webhook, delivery: Rows.WebhookDelivery): Promise<Answer> {
    const secret = openSecret(this.secrets, webhook);
    const isSlack = webhook.format === 'slack';
    const post = this.outbound.fetchWithin({ timeoutMs: TIMEOUT_MS });
    const response = await post(isSlack ? secret : webhook.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': `Rookery/${VERSION}`,
        ...(!isSlack && sign(secret, delivery)),
      },
      body: delivery.body,
    });
    const { ok, status, headers } = response;
    const cause = isSlack && !ok ? await readSlackError(response) : null;
    // Only the status counts, so a body that breaks off is no failure.
    await response.body?.cancel().catch(() => undefined);
    const hint = status >= 300 && status < 400 ? ' Redirects are not followed.' : '';
    return {
      status,
      retryAfterMs: readRetryAfterMs(Object.fromEntries(headers)),
      error: ok ? null : `The receiver answered ${status}${cause ? ` (${cause})` : ''}.${hint}`,
    };
  }
}

function againAt(time: Date): Continuation {
  return { againInMs: time.getTime() - Date.now() };
}

function sign(secret: string, { id, body }: Rows.WebhookDelivery): Record<string, string> {
  const now = new Date();
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Signer(secret).sign(id, now, body),
  };
}

function noAnswer(error: unknown): Answer {
  const cause = error instanceof TypeError && error.cause ? error.cause : error;
  const why = messageOf(cause).replaceAll('\0', '').slice(0, 300) || 'no connection';
  return { status: null, retryAfterMs: 0, error: `No answer: ${why}` };
}
