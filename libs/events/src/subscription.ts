// What a webhook asks for, and so which events it gets.
import type { Rows } from '#platform';
import { AlertType, type NewWebhook, type WebhookFormat, WebhookEventType } from '#protocol';

const SLACK_URL = /^https:\/\/hooks\.slack(-gov)?\.com\/services\//;

type Subscription = Pick<Rows.Webhook, 'format' | 'projectIds'>;

export function isAlert(type: string): boolean {
  return AlertType.safeParse(type).success;
}

export function withDefaults({ url, projects, ...given }: NewWebhook): {
  format: WebhookFormat;
  events: WebhookEventType[];
} {
  const format = given.format ?? (SLACK_URL.test(url) ? 'slack' : 'signed');
  // A program that was written for the alerts must not be sent bodies of another shape.
  const usual = format === 'signed' && !projects ? AlertType.options : WebhookEventType.options;
  return { format, events: [...new Set(given.events ?? usual)] };
}

/**
 * Nobody knows who reads a channel, so it hears of a restricted project only if an admin named it.
 * `project` is null for an event of the whole org.
 */
export function mayHear(
  { format, projectIds }: Subscription,
  type: WebhookEventType,
  project: Pick<Rows.Project, 'id' | 'restricted'> | null,
): boolean {
  if (projectIds.length > 0) return project !== null && projectIds.includes(project.id);
  return !project?.restricted || (format === 'signed' && isAlert(type));
}
