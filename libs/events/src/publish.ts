import { readOrgSlug, readProject } from '#identity';
import { lock, type Rows, type Tx } from '#platform';
import type { WebhookEventType } from '#protocol';
import { sha256 } from '#protocol/node';
import { addDelivery, type EventData, type WebhookEvent } from './deliveries.js';
import { mayHear } from './subscription.js';

type Listener = Pick<Rows.Webhook, 'id' | 'orgId' | 'format' | 'events' | 'projectIds'>;

/** An event of a project that may be found again and again, as by a gate that is polled. */
export interface News {
  type: WebhookEventType;
  /** It is sent only if one of these subjects is new, or was last seen in another state. */
  facts: { subject: unknown[]; state?: unknown }[];
  /** It quotes no evidence, since a purge cannot take back what a channel has shown. */
  data: EventData;
}

/** Owes the event to each of the org's webhooks that wants it, once this transaction commits. */
export async function publishEvent(tx: Tx, orgId: string, event: WebhookEvent): Promise<void> {
  const project = event.projectId === undefined ? null : await readProject(tx, event.projectId);
  for (const webhook of await listListeners(tx, orgId, [event.type])) {
    if (mayHear(webhook, event.type, project)) await addDelivery(tx, webhook, event);
  }
}

/** `find` gives news of one of `types`. It is called only if a webhook wants any of them. */
export async function publishNews(
  tx: Tx,
  { orgId, projectId }: { orgId: string; projectId: string },
  types: readonly WebhookEventType[],
  find: () => News | null | Promise<News | null>,
): Promise<void> {
  const webhooks = await listListeners(tx, orgId, types);
  const news = webhooks.length > 0 ? await find() : null;
  if (!news) return;

  const { type, facts } = news;
  const project = await readProject(tx, projectId);
  const data = {
    version: 1,
    org: await readOrgSlug(tx, orgId),
    project: { id: projectId, local_id: project.localId },
    ...news.data,
    message: `${project.localId}: ${news.data.message}`,
  };
  await lock(tx, `news:${projectId}`);
  for (const webhook of webhooks.filter((one) => mayHear(one, type, project))) {
    // A webhook that wants only blocks must remember a pass too, or it would miss the next block.
    const hasChanged = await recordFacts(tx, webhook, projectId, facts);
    if (hasChanged && webhook.events.includes(type)) {
      await addDelivery(tx, webhook, { type, timestamp: new Date(), projectId, data });
    }
  }
}

function listListeners(tx: Tx, orgId: string, types: readonly string[]): Promise<Listener[]> {
  // Locked, or removing a webhook at this moment would fail the transaction that caused the event.
  return tx.$queryRaw`
    SELECT id, org_id AS "orgId", format, events, project_ids::text[] AS "projectIds" FROM webhooks
    WHERE org_id = ${orgId}::uuid AND events && ${types}::text[] FOR KEY SHARE`;
}

/** Returns whether any was new or has changed. */
async function recordFacts(
  tx: Tx,
  { id, orgId }: Listener,
  projectId: string,
  facts: News['facts'],
): Promise<boolean> {
  const digest = (value: unknown): string => sha256(JSON.stringify(value ?? null));
  const states = new Map(facts.map(({ subject, state }) => [digest(subject), digest(state)]));
  const written = await tx.$executeRaw`
    INSERT INTO webhook_facts (org_id, webhook_id, project_id, subject, state)
    SELECT ${orgId}::uuid, ${id}::uuid, ${projectId}::uuid, subject, state
    FROM unnest(${[...states.keys()]}::text[], ${[...states.values()]}::text[]) AS given (subject, state)
    ON CONFLICT (webhook_id, project_id, subject) DO UPDATE SET state = excluded.state
    WHERE webhook_facts.state <> excluded.state`;
  return written > 0;
}
