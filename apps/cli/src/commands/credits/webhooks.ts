import { setTimeout as sleep } from 'node:timers/promises';
import {
  Project,
  Webhook,
  WebhookDelivery,
  type WebhookFormat,
  WebhookWithSecret,
} from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, plain, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';

const WAIT_MS = 30_000;
const POLL_MS = 250;

interface WebhookOptions {
  events?: string[];
  format?: WebhookFormat;
  projects?: string[];
}

export async function listWebhooks(context: Context): Promise<CommandResult> {
  const server = Server.connect(context);
  const webhooks = await server.list(Webhook, '/v1/webhooks');
  const namesAny = webhooks.some(({ project_ids: ids }) => ids.length > 0);
  const projects = namesAny ? await server.list(Project, '/v1/projects') : [];
  const nameOf = (id: string): string =>
    projects.find((project) => project.id === id)?.local_id ?? '(deleted)';
  const rows = webhooks.map(({ id, url, format, events, project_ids: ids }) => [
    id,
    clip(url, 70),
    format,
    plain(ids.map(nameOf).join(', ')) || 'all',
    plain(events.join(', ')),
  ]);
  context.out.say(
    rows.length > 0
      ? table(['Id', 'URL', 'Format', 'Projects', 'Events'], rows)
      : 'There is no webhook. `rookery webhook add URL` adds one.',
  );
  return { ok: true, webhooks };
}

export async function addWebhook(
  context: Context,
  url: string,
  { events, format, projects }: WebhookOptions,
): Promise<CommandResult> {
  if (context.options.project !== undefined) {
    projects = [(await requireHostedProject(context)).info.id, ...(projects ?? [])];
  }
  const body = { url, events, format, projects };
  const webhook = await Server.connect(context).post(WebhookWithSecret, '/v1/webhooks', body);
  context.out.say(plain(`Added the webhook ${webhook.id}, for ${webhook.events.join(', ')}.`));
  return showSecret(context, webhook);
}

export async function rotateSecret(context: Context, id: string): Promise<CommandResult> {
  const path = route`/v1/webhooks/${id}/rotate`;
  return showSecret(context, await Server.connect(context).post(WebhookWithSecret, path));
}

export async function removeWebhook(context: Context, id: string): Promise<CommandResult> {
  const path = route`/v1/webhooks/${id}`;
  const webhook = await Server.connect(context).call(Webhook, { method: 'DELETE', path });
  context.out.say(`Removed the webhook to ${plain(webhook.url)}.`);
  return { ok: true, webhook };
}

export async function listDeliveries(
  context: Context,
  id: string,
  { limit }: { limit: number },
): Promise<CommandResult> {
  const path = route`/v1/webhooks/${id}/deliveries`;
  const deliveries = await Server.connect(context).list(WebhookDelivery, path, {}, limit);
  const rows = deliveries.map((delivery) => [
    delivery.id,
    delivery.created_at,
    plain(delivery.type),
    delivery.state,
    delivery.attempts,
    clip(delivery.last_error ?? '', 60),
  ]);
  context.out.say(
    rows.length > 0
      ? table(['Id', 'When', 'Type', 'State', 'Attempts', 'Last error'], rows)
      : 'Nothing has been sent to this webhook.',
  );
  return { ok: true, deliveries };
}

export function testWebhook(context: Context, id: string): Promise<CommandResult> {
  return attempt(context, id, route`/v1/webhooks/${id}/test`);
}

export function retryDelivery(
  context: Context,
  id: string,
  delivery: string,
): Promise<CommandResult> {
  return attempt(context, id, route`/v1/webhooks/${id}/deliveries/${delivery}/retry`);
}

/** Asks for an attempt, and waits for its outcome. */
async function attempt(context: Context, id: string, path: string): Promise<CommandResult> {
  const server = Server.connect(context);
  let delivery = await server.post(WebhookDelivery, path);
  const { attempts } = delivery;
  const deadline = Date.now() + WAIT_MS;
  while (delivery.state === 'pending' && delivery.attempts === attempts && Date.now() < deadline) {
    await sleep(POLL_MS);
    delivery = await server.get(
      WebhookDelivery,
      route`/v1/webhooks/${id}/deliveries/${delivery.id}`,
    );
  }
  if (delivery.state === 'delivered') {
    context.out.say('Delivered.');
    return { ok: true, delivery };
  }
  const why = delivery.attempts > attempts ? delivery.last_error : 'No worker has sent it yet.';
  context.out.say(`Not delivered. ${plain(why ?? '')}`);
  return { ok: false, delivery };
}

function showSecret({ out }: Context, webhook: WebhookWithSecret): CommandResult {
  const { secret } = webhook;
  if (secret !== null) out.say(`Its signing secret is shown only now:\n${plain(secret)}`);
  return { ok: true, webhook };
}
