// Neither provider can write on a condition. So each job writes, reads again and mends what it
// finds, and all follow the same rule: the first comment stays, with the head's latest decision.
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { type Marker, readMarker, toCommentBody } from './marker.js';
import { isRefusal, ProviderError } from './provider-api.js';
import type { Comment, Thread } from './thread.js';

const MAX_ROUNDS = 6;
const RETRIES = 3;
/** With a longer rate limit, the job ends without its comment. */
const MAX_WAIT_MS = 90_000;

/** `superseded`: a newer commit or a later decision has the comment. */
export type CommentState = 'posted' | 'superseded';

type Marked = Comment & Marker;

export function keepComment(
  thread: Thread,
  marker: Marker,
  markdown: string,
): Promise<CommentState> {
  const own = { ...marker, body: toCommentBody(marker, markdown) };
  const deadline = Date.now() + MAX_WAIT_MS;
  // Not request by request: a comment whose answer was lost must be looked for, not added again.
  return pRetry(() => settle(thread, own), {
    retries: RETRIES,
    minTimeout: 250,
    shouldRetry: async ({ error }) => {
      const waitMs = error instanceof ProviderError ? error.retryInMs : null;
      const hasTime = waitMs !== null && Date.now() + waitMs < deadline;
      if (hasTime) await sleep(waitMs);
      return hasTime;
    },
  });
}

async function settle(thread: Thread, own: Marker & { body: string }): Promise<CommentState> {
  let author: string | null = await thread.readAuthor();
  let hasAdded = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const found = listOwn(await thread.list(), author, own);
    const [first, ...copies] = found;
    // Last before the write, so that a slow job cannot overwrite a newer commit's comment.
    const head = await thread.readHead();
    const isCurrent = head === own.commit;
    if (!first) {
      if (!isCurrent) return 'superseded';
      // A list may lag behind a write, and that must not add a comment in every round.
      if (hasAdded) return 'posted';
      ({ author } = await thread.add(own.body));
      hasAdded = true;
      continue;
    }
    if (!isCurrent && !hasAdded) return 'superseded';

    const ofHead = [own, ...found].filter(({ commit }) => commit === head);
    const [latest = first] = ofHead.sort((a, b) => b.at - a.at);
    const isUpToDate = first.commit === latest.commit && first.at === latest.at;
    if (isUpToDate && copies.length === 0) return latest === own ? 'posted' : 'superseded';
    if (!isUpToDate) await thread.edit(first.id, latest.body).catch(unlessGone);
    for (const { id } of copies) await thread.remove(id).catch(unlessGone);
  }
  throw new Error('The comment kept changing while it was written.');
}

/** Oldest first. Anyone can copy a marker, so the author must be right too. */
function listOwn(comments: readonly Comment[], author: string | null, own: Marker): Marked[] {
  // A job that got no decision could not say whose run it was about. The next commit replaces it.
  const isSame = ({ question, part, commit }: Marker): boolean =>
    question === own.question && (part === own.part || (part === '' && commit !== own.commit));
  // A comment that is added while the list is paged pushes another onto two pages.
  return [...new Map(comments.map((comment) => [comment.id, comment])).values()]
    .flatMap((comment) => {
      const marker = comment.author === author ? readMarker(comment.body) : null;
      return marker && isSame(marker) ? { ...comment, ...marker } : [];
    })
    .sort((a, b) => a.id - b.id);
}

/** Another job has removed it. */
function unlessGone(error: unknown): void {
  if (!isRefusal(error, 404)) throw error;
}
