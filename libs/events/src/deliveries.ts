import { v7 as uuid } from 'uuid';
import { addToOutbox, replaceJob, type Rows, type Tx } from '#platform';
import type { WebhookEventType } from '#protocol';

export const DELIVERY_TOPIC = 'webhook.deliver';

/** Sent on request, and tried once: someone is waiting for the outcome. */
export const TEST_EVENT = 'webhook.test';

type Recipient = Pick<Rows.Webhook, 'id' | 'orgId'>;

export interface WebhookEvent<Type = WebhookEventType> {
  type: Type;
  timestamp: Date;
  data: object;
}

/** Owes the event to each of the org's webhooks that wants it, once this transaction commits. */
export async function publishEvent(tx: Tx, orgId: string, event: WebhookEvent): Promise<void> {
  // Locked, or removing a webhook at this moment would fail the transaction that caused the event.
  const webhooks = await tx.$queryRaw<Recipient[]>`
    SELECT id, org_id AS "orgId" FROM webhooks
    WHERE org_id = ${orgId}::uuid AND ${event.type} = ANY (events) FOR KEY SHARE`;
  for (const webhook of webhooks) await addDelivery(tx, webhook, event);
}

export async function addDelivery(
  tx: Tx,
  { id: webhookId, orgId }: Recipient,
  { type, timestamp, data }: WebhookEvent<string>,
): Promise<Rows.WebhookDelivery> {
  const body = JSON.stringify({ type, timestamp, data });
  const delivery = await tx.webhookDelivery.create({
    data: { id: uuid(), orgId, webhookId, type, body, nextAttemptAt: timestamp },
  });
  await addToOutbox(tx, jobOf(delivery));
  return delivery;
}

export function deliverNow(tx: Tx, delivery: Rows.WebhookDelivery): Promise<void> {
  return replaceJob(tx, jobOf(delivery));
}

/** One job makes all the attempts at a delivery. */
function jobOf({ id, orgId }: Rows.WebhookDelivery): Parameters<typeof replaceJob>[1] {
  return { orgId, topic: DELIVERY_TOPIC, payload: { deliveryId: id } };
}
