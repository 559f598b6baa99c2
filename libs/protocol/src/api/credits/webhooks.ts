import { z } from 'zod';
import { Count, Id, Name, PageQuery, Text, Timestamp } from '../common.js';
import { AlertType } from './budgets.js';

export const MAX_WEBHOOKS = 10;

export const WebhookEventType = z.enum([
  'gate.blocked',
  'gate.passed',
  'gate.partial',
  'regression.found',
  'review.needed',
  'retirement.needed',
  ...AlertType.options,
]);
export type WebhookEventType = z.infer<typeof WebhookEventType>;

export const WebhookFormat = z.enum(['signed', 'slack']);
export type WebhookFormat = z.infer<typeof WebhookFormat>;

export const NewWebhook = z.strictObject({
  url: Text.pipe(z.url({ protocol: /^https?$/, normalize: true, error: 'must be an http(s) URL' })),
  events: z
    .array(WebhookEventType)
    .min(1)
    .max(20)
    .optional()
    .describe('Default: all of them for Slack or with `projects`, else the three alerts'),
  format: WebhookFormat.optional().describe("Default: `slack` for Slack's own URLs, else `signed`"),
  projects: z
    .array(Name)
    .min(1)
    .max(100)
    .optional()
    .describe('By hosted or local id. Default: all that are not restricted'),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const Webhook = z.object({
  id: Id,
  url: z.string().describe('For Slack, only its origin and a digest'),
  format: WebhookFormat.default('signed'),
  events: z.array(z.string()),
  project_ids: z.array(Id).default([]).describe('Empty for the whole org'),
  created_at: Timestamp,
});
export type Webhook = z.infer<typeof Webhook>;

export const WebhookWithSecret = Webhook.extend({
  secret: z
    .string()
    .nullable()
    .describe('For a Standard Webhooks library. It is not shown again. Null for Slack'),
});
export type WebhookWithSecret = z.infer<typeof WebhookWithSecret>;

export const WebhookParams = z.object({ webhook: z.string() });
export type WebhookParams = z.infer<typeof WebhookParams>;

export const DeliveryParams = WebhookParams.extend({ delivery: z.string() });
export type DeliveryParams = z.infer<typeof DeliveryParams>;

export const WebhookDelivery = z.object({
  id: Id.describe('The `webhook-id` header of every attempt'),
  type: z.string(),
  state: z.enum(['pending', 'delivered', 'failed']),
  attempts: Count,
  last_status: Count.nullable(),
  last_error: z.string().nullable(),
  last_attempt_at: Timestamp.nullable(),
  next_attempt_at: Timestamp.nullable(),
  created_at: Timestamp,
});
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;

export const DeliveryQuery = PageQuery.extend({ state: WebhookDelivery.shape.state.optional() });
export type DeliveryQuery = z.infer<typeof DeliveryQuery>;
