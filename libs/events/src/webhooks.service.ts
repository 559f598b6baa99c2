import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import {
  type Idempotency,
  once,
  type Principal,
  ProjectsService,
  recordAudit,
  requirePermission,
} from '#identity';
import {
  Database,
  isUuid,
  lock,
  OutboundClient,
  readCursor,
  type Rows,
  rowsToFetch,
  SecretBox,
  toPage,
  type Tx,
} from '#platform';
import {
  AppError,
  Id,
  MAX_WEBHOOKS,
  type NewWebhook,
  notFound,
  type Page,
  type PageQuery,
  type Webhook,
  type WebhookWithSecret,
} from '#protocol';
import { isAlert, withDefaults } from './subscription.js';
import { openSecret, sealNewSecret, sealUrl } from './webhook-secrets.js';

@Injectable()
export class WebhooksService {
  constructor(
    private readonly db: Database,
    private readonly outbound: OutboundClient,
    private readonly projects: ProjectsService,
    private readonly secrets: SecretBox,
  ) {}

  async list({ orgId }: Principal, query: PageQuery): Promise<Page<Webhook>> {
    const where = { orgId, id: { gt: readCursor(query, Id) } };
    const rows = await this.db.inTenant(orgId, (tx) =>
      tx.webhook.findMany({ where, orderBy: { id: 'asc' }, take: rowsToFetch(query) }),
    );
    return toPage(rows, query, (row) => row.id, present);
  }

  async add(caller: Principal, key: Idempotency, given: NewWebhook): Promise<WebhookWithSecret> {
    await this.outbound.requireAllowed(given.url);
    return this.db.inTenant(caller.orgId, async (tx) => {
      // Only the id is kept for a repeat: the secret is stored nowhere in the clear.
      const id = await once(tx, caller, key, Id, () => this.create(tx, caller, given));
      return this.reveal(await requireWebhook(tx, id));
    });
  }

  rotateSecret(caller: Principal, key: Idempotency, given: string): Promise<WebhookWithSecret> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const { id, format } = await requireWebhook(tx, given);
      if (format === 'slack') {
        const detail = "A Slack webhook's secret is its URL. Add the new URL, and remove this one.";
        throw new AppError('invalid_request', detail);
      }
      await once(tx, caller, key, Id, async () => {
        const data = { sealedSecret: sealNewSecret(this.secrets, id) };
        await audit(tx, caller, 'rotate', await tx.webhook.update({ where: { id }, data }));
        return id;
      });
      return this.reveal(await requireWebhook(tx, id));
    });
  }

  remove(caller: Principal, id: string): Promise<Webhook> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      await lock(tx, `webhooks:${caller.orgId}`);
      const webhook = await requireWebhook(tx, id);
      await tx.webhook.delete({ where: { id: webhook.id } });
      await audit(tx, caller, 'remove', webhook);
      return present(webhook);
    });
  }

  private async create(tx: Tx, caller: Principal, given: NewWebhook): Promise<string> {
    const { orgId } = caller;
    const { format, events } = withDefaults(given);
    // Or a token could read through a webhook what it may not ask for.
    if (!events.every(isAlert)) requirePermission(caller, 'evidence:read');
    const projectIds = new Set<string>();
    for (const name of given.projects ?? []) {
      projectIds.add((await this.projects.require(tx, caller, name)).id);
    }
    const id = uuid();
    const address =
      format === 'slack'
        ? sealUrl(this.secrets, id, given.url)
        : { url: given.url, sealedSecret: sealNewSecret(this.secrets, id) };

    await lock(tx, `webhooks:${orgId}`);
    const others = await tx.webhook.findMany({ where: { orgId } });
    if (others.some(({ url }) => url === address.url)) {
      throw new AppError('webhook_exists', 'The org has a webhook with this URL.');
    }
    if (others.length >= MAX_WEBHOOKS) {
      throw new AppError('too_many_webhooks', `An org can have ${MAX_WEBHOOKS} webhooks.`);
    }
    const webhook = await tx.webhook.create({
      data: { id, orgId, format, events, projectIds: [...projectIds], ...address },
    });
    await audit(tx, caller, 'add', webhook);
    return id;
  }

  private reveal(webhook: Rows.Webhook): WebhookWithSecret {
    const secret = webhook.format === 'slack' ? null : openSecret(this.secrets, webhook);
    return { ...present(webhook), secret };
  }
}

export async function requireWebhook(tx: Tx, id: string): Promise<Rows.Webhook> {
  const webhook = isUuid(id) ? await tx.webhook.findUnique({ where: { id } }) : null;
  if (!webhook) throw notFound('webhook');
  return webhook;
}

/** Names the host only: many receivers keep a secret in their path. */
function audit(tx: Tx, caller: Principal, verb: string, webhook: Rows.Webhook): Promise<void> {
  return recordAudit(tx, caller, {
    action: `webhook.${verb}`,
    target: { type: 'webhook', id: webhook.id, name: new URL(webhook.url).host },
    details: { events: webhook.events, format: webhook.format, project_ids: webhook.projectIds },
  });
}

function present({ id, url, format, events, projectIds, createdAt }: Rows.Webhook): Webhook {
  return { id, url, format, events, project_ids: projectIds, created_at: createdAt.toISOString() };
}
