import { Injectable } from '@nestjs/common';
import { type Idempotency, once, type Principal, readOrgSlug } from '#identity';
import { Database, isUuid, readCursor, type Rows, rowsToFetch, toPage, type Tx } from '#platform';
import {
  type DeliveryParams,
  type DeliveryQuery,
  Id,
  notFound,
  type Page,
  WebhookDelivery,
} from '#protocol';
import { addDelivery, deliverNow, TEST_EVENT } from './deliveries.js';
import { requireWebhook } from './webhooks.service.js';

@Injectable()
export class DeliveriesService {
  constructor(private readonly db: Database) {}

  list(
    { orgId }: Principal,
    webhook: string,
    query: DeliveryQuery,
  ): Promise<Page<WebhookDelivery>> {
    const before = readCursor(query, Id);
    return this.db.inTenant(orgId, async (tx) => {
      const { id: webhookId } = await requireWebhook(tx, webhook);
      const rows = await tx.webhookDelivery.findMany({
        where: { webhookId, state: query.state, id: { lt: before } },
        orderBy: { id: 'desc' },
        take: rowsToFetch(query),
      });
      return toPage(rows, query, (row) => row.id, present);
    });
  }

  get({ orgId }: Principal, params: DeliveryParams): Promise<WebhookDelivery> {
    return this.db.inTenant(orgId, async (tx) => present(await requireDelivery(tx, params)));
  }

  sendTest(caller: Principal, key: Idempotency, webhookId: string): Promise<WebhookDelivery> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const webhook = await requireWebhook(tx, webhookId);
      const slug = await readOrgSlug(tx, caller.orgId);
      const data = { version: 1, org: slug, message: `A test, sent by ${caller.actor.name}.` };
      return once(tx, caller, key, WebhookDelivery, async () =>
        present(await addDelivery(tx, webhook, { type: TEST_EVENT, timestamp: new Date(), data })),
      );
    });
  }

  /** Tries now, unless it has been delivered. */
  retry({ orgId }: Principal, params: DeliveryParams): Promise<WebhookDelivery> {
    return this.db.inTenant(orgId, async (tx) => {
      const delivery = await requireDelivery(tx, params);
      const [reopened] = await tx.webhookDelivery.updateManyAndReturn({
        where: { id: delivery.id, state: { not: 'delivered' } },
        data: { state: 'pending', nextAttemptAt: new Date() },
      });
      if (reopened) await deliverNow(tx, reopened);
      return present(reopened ?? delivery);
    });
  }
}

async function requireDelivery(tx: Tx, params: DeliveryParams): Promise<Rows.WebhookDelivery> {
  const { id: webhookId } = await requireWebhook(tx, params.webhook);
  const delivery = isUuid(params.delivery)
    ? await tx.webhookDelivery.findFirst({ where: { webhookId, id: params.delivery } })
    : null;
  if (!delivery) throw notFound('delivery');
  return delivery;
}

function present(delivery: Rows.WebhookDelivery): WebhookDelivery {
  return {
    id: delivery.id,
    type: delivery.type,
    state: delivery.state,
    attempts: delivery.attempts,
    last_status: delivery.lastStatus,
    last_error: delivery.lastError,
    last_attempt_at: delivery.lastAttemptAt?.toISOString() ?? null,
    next_attempt_at: delivery.nextAttemptAt?.toISOString() ?? null,
    created_at: delivery.createdAt.toISOString(),
  };
}
