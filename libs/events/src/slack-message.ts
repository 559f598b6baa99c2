/** Slack refuses a text object of more than 3000 characters. */
const MAX_TEXT_LENGTH = 2900;

/** In Slack a mention or a link is written between angle brackets, or is guessed from `@name`. */
const LOOK_ALIKES: Record<string, string> = { '<': '‹', '>': '›', '@': '＠' };

/** The message holds names that users chose, so it is sent as plain text. Only `url` is a link. */
export function toSlackMessage({ message, url }: { message: string; url?: string }): object {
  const text = clip(message).replace(/[<>@]/g, (char) => LOOK_ALIKES[char] ?? char);
  const link = { type: 'mrkdwn', text: `<${url?.replaceAll('&', '&amp;')}|Open in Rookery>` };
  return {
    // Beside blocks, this shows only in a notification.
    text: text.replaceAll('&', '&amp;'),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'section', text: { type: 'plain_text', text, emoji: false } },
      ...(url === undefined ? [] : [{ type: 'context', elements: [link] }]),
    ],
  };
}

/** Slack names its refusal in one word, such as `channel_is_archived`. Other text is not kept. */
export async function readSlackError(response: Response): Promise<string | null> {
  const word = await response.text().catch(() => '');
  return /^[a-z_]{1,60}$/.test(word) ? word : null;
}

function clip(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).toWellFormed()}…` : text;
}
