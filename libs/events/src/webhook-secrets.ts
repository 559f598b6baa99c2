import { createHmac, randomBytes } from 'node:crypto';
import type { Rows, SecretBox } from '#platform';

/** In the form that Standard Webhooks libraries expect. */
export function sealNewSecret(box: SecretBox, webhookId: string): string {
  return box.seal(purposeOf(webhookId), `whsec_${randomBytes(32).toString('base64')}`);
}

/** Whoever has a Slack URL can post with it, so it is the secret, and a digest is shown in its place. */
export function sealUrl(
  box: SecretBox,
  webhookId: string,
  url: string,
): Pick<Rows.Webhook, 'url' | 'sealedSecret'> {
  const digest = createHmac('sha256', box.deriveKey('webhook-url')).update(url).digest('hex');
  return {
    url: `${new URL(url).origin}/…${digest.slice(0, 12)}`,
    sealedSecret: box.seal(purposeOf(webhookId), url),
  };
}

export function openSecret(box: SecretBox, { id, sealedSecret }: Rows.Webhook): string {
  return box.open(purposeOf(id), sealedSecret);
}

function purposeOf(webhookId: string): string {
  return `webhook:${webhookId}`;
}
