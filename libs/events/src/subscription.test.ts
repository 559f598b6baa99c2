import { expect, it } from 'vitest';
import { AlertType, WebhookEventType } from '#protocol';
import { mayHear, withDefaults } from './subscription.js';

it.each([
  [{ url: 'https://example.com/' }, 'signed', AlertType.options],
  [{ url: 'https://hooks.slack.com.example.com/services/a' }, 'signed', AlertType.options],
  [{ url: 'https://example.com/', projects: ['shop'] }, 'signed', WebhookEventType.options],
  [{ url: 'https://hooks.slack.com/services/T/B/x' }, 'slack', WebhookEventType.options],
])('completes %j', (given, format, events) => {
  expect(withDefaults(given)).toEqual({ format, events });
});

const open = { id: 'open', restricted: false };
const closed = { id: 'closed', restricted: true };

it.each([
  ['signed', [], 'budget.threshold', [null, open, closed]],
  ['slack', [], 'budget.threshold', [null, open]],
  ['signed', [], 'gate.blocked', [null, open]],
  ['signed', ['closed'], 'budget.threshold', [closed]],
  ['slack', ['deleted'], 'gate.blocked', []],
])('a %s webhook for %j hears %s of %j', (format, projectIds, type, heard) => {
  const hears = (project) => mayHear({ format, projectIds }, type, project);
  expect([null, open, closed].filter(hears)).toEqual(heard);
});
