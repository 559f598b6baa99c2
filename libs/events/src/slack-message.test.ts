import { expect, it } from 'vitest';
import { toSlackMessage } from './slack-message.js';

it('mentions nobody and links nowhere, whatever a name holds', () => {
  const message = '<!everyone> <@U1> <#C1> @channel <https://example.com|x> &lt;!here&gt;';
  const slack = toSlackMessage({ message });
  expect(JSON.stringify(slack)).not.toMatch(/[<>@]/);
  expect(slack.text).toContain('&amp;lt;!here');
  expect(slack.blocks).toMatchObject([{ text: { type: 'plain_text' } }]);
});

it("stays within Slack's 3000 characters, and cuts no character in half", () => {
  const { text } = toSlackMessage({ message: `a${'😀'.repeat(3000)}` }).blocks[0].text;
  expect(text.length).toBeLessThanOrEqual(3000);
  expect(text.isWellFormed()).toBe(true);
});
