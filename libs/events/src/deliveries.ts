import { v7 as uuid } from 'uuid';
import { addToOutbox, replaceJob, type Rows, type Tx } from '#platform';
import type { WebhookEventType } from '#protocol';
import { toSlackMessage } from './slack-message.js';

export const DELIVERY_TOPIC = 'webhook.deliver';

/** Sent on request, and tried once: someone is waiting for the outcome. */
export const TEST_EVENT = 'webhook.test';

type Recipient = Pick<Rows.Webhook, 'id' | 'orgId' | 'format'>;

export interface EventData {
  /** All that a person needs to read. */
  message: string;
  /** The page that shows more. */
  url?: string;
  [field: string]: unknown;
}

export interface WebhookEvent<Type = WebhookEventType> {
  type: Type;
  timestamp: Date;
  /** Absent for an event of the whole org. */
  projectId?: string;
  data: EventData;
}

export async function addDelivery(
  tx: Tx,
  { id: webhookId, orgId, format }: Recipient,
  { type, timestamp, projectId, data }: WebhookEvent<string>,
): Promise<Rows.WebhookDelivery> {
  const body = JSON.stringify(
    format === 'slack' ? toSlackMessage(data) : { type, timestamp, data },
  );
  const delivery = await tx.webhookDelivery.create({
    data: { id: uuid(), orgId, webhookId, projectId, type, body, nextAttemptAt: timestamp },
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
