import type { z } from 'zod';
import { messageOf, readRetryAfterMs } from '#protocol';
import { clip } from '../output/text.js';
import { parseJson } from '../server/http-client.js';
import { type Incoming, roundTrip } from '../server/round-trip.js';

const TIMEOUT_MS = 15_000;
const PAGE_SIZE = 100;
const MAX_PAGES = 100;
/** What GitHub asks for when a rate limit names no time. */
const USUAL_WAIT_MS = 60_000;

export class ProviderError extends Error {
  constructor(
    message: string,
    /** Null when no answer came. */
    readonly status: number | null,
    /** Null when trying again cannot help. */
    readonly retryInMs: number | null,
  ) {
    super(message);
  }
}

/** Whether the provider refused the request itself, and not because of a rate limit. */
export function isRefusal(error: unknown, ...statuses: (number | null)[]): boolean {
  return (
    error instanceof ProviderError && error.retryInMs === null && statuses.includes(error.status)
  );
}

/** GitHub's or GitLab's REST API. The token goes only to `url`: no redirect or link is followed. */
export class ProviderApi {
  constructor(
    readonly name: string,
    private readonly url: string,
    private readonly headers: Record<string, string>,
  ) {}

  async read<T>(schema: z.ZodType<T>, method: string, path: string, body?: object): Promise<T> {
    return this.parse(schema, await this.send(method, path, body));
  }

  /** GitLab may give a short page before the last, so only the headers say where the list ends. */
  async list<T>(schema: z.ZodType<T>, path: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const answer = await this.send('GET', `${path}?per_page=${PAGE_SIZE}&page=${page}`);
      items.push(...this.parse(schema.array(), answer));
      const { link = '', 'x-next-page': next } = answer.headers;
      if (!link.includes('rel="next"') && !next) return items;
    }
    throw new Error(`The request has more than ${MAX_PAGES * PAGE_SIZE} comments.`);
  }

  async send(method: string, path: string, body?: object): Promise<Incoming> {
    const answer = await roundTrip(new URL(this.url + path), {
      method,
      headers: { ...this.headers, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      timeoutMs: TIMEOUT_MS,
    }).catch((error: unknown) => {
      throw new ProviderError(`${this.name} did not answer (${messageOf(error)}).`, null, 0);
    });
    const { status, bytes } = answer;
    if (status >= 200 && status < 300) return answer;
    const said = clip(new TextDecoder().decode(bytes), 200);
    throw new ProviderError(
      `${this.name} answered ${status}: ${said}`,
      status,
      waitFor(answer, said),
    );
  }

  private parse<T>(schema: z.ZodType<T>, { bytes }: Incoming): T {
    const parsed = schema.safeParse(parseJson(bytes));
    if (parsed.success) return parsed.data;
    throw new Error(`${this.url} did not answer as ${this.name}'s API does.`);
  }
}

/** GitHub answers a rate limit with 403 or 429, and GitLab with 429. */
function waitFor({ status, headers }: Incoming, said: string): number | null {
  if (status >= 500) return readRetryAfterMs(headers);
  if (status !== 403 && status !== 429) return null;
  if (headers['retry-after'] !== undefined) return readRetryAfterMs(headers);
  if (headers['x-ratelimit-remaining'] === '0') {
    return Math.max(0, Number(headers['x-ratelimit-reset']) * 1000 - Date.now());
  }
  return status === 429 || /rate limit/i.test(said) ? USUAL_WAIT_MS : null;
}
