import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { MAX_PAGE_SIZE, Meta, pageOf, PROTOCOL_VERSION } from '#protocol';
import { CliError } from '../cli-error.js';
import type { Context } from '../context.js';
import { chooseCredential } from '../credentials/choose-credential.js';
import {
  type Credential,
  HttpClient,
  type RetryPolicy,
  type Request,
  type RequestError,
} from './http-client.js';
import { readAnswer } from './read-answer.js';

const DEFAULT_RETRIES = 5;

const Retries = z.coerce.number().int().min(0).default(DEFAULT_RETRIES);

/** Builds a path whose inserted parts stay one segment each. */
export function route(parts: TemplateStringsArray, ...segments: (string | number)[]): string {
  return String.raw({ raw: parts }, ...segments.map(encodeURIComponent));
}

/** The API, with every answer checked against its schema. */
export class Server {
  constructor(readonly http: HttpClient) {}

  /** Sends nothing: a token is refreshed or exchanged when a request needs it. */
  static connect(context: Context, limits: Partial<RetryPolicy> = {}): Server {
    const { url, credential } = chooseCredential(context);
    return Server.at(context, url, credential, limits);
  }

  static at(
    { env, out }: Context,
    url: string,
    credential: Credential | null,
    limits: Partial<RetryPolicy> = {},
  ): Server {
    const retries = Retries.safeParse(env.ROOKERY_RETRIES).data;
    if (retries === undefined) {
      throw new CliError(
        'invalid_setting',
        'ROOKERY_RETRIES is not a whole number.',
        'Correct it, or unset it.',
      );
    }
    const onRetry = ({ message, retryAfterSeconds: wait }: RequestError): void =>
      out.warn({
        code: 'retrying',
        message: `${message} Trying again${wait > 1 ? ` in ${wait} seconds` : ''}.`,
      });
    const retryPolicy = {
      ...limits,
      retries: Math.min(retries, limits.retries ?? Infinity),
      onRetry,
    };
    return new Server(new HttpClient(url, credential, retryPolicy));
  }

  get url(): string {
    return this.http.url;
  }

  call<T>(schema: z.ZodType<T>, request: Request): Promise<T> {
    return readAnswer(this.http, schema, request);
  }

  get<T>(schema: z.ZodType<T>, path: string, query?: Request['query']): Promise<T> {
    return this.call(schema, { method: 'GET', path, query });
  }

  /** Its retries share one key, so the server creates or spends only once. */
  post<T>(schema: z.ZodType<T>, path: string, body: object = {}): Promise<T> {
    const headers = { 'idempotency-key': randomUUID() };
    return this.call(schema, { method: 'POST', path, headers, body });
  }

  put<T>(schema: z.ZodType<T>, path: string, body?: object): Promise<T> {
    return this.call(schema, { method: 'PUT', path, body });
  }

  patch<T>(schema: z.ZodType<T>, path: string, body: object): Promise<T> {
    return this.call(schema, { method: 'PATCH', path, body });
  }

  delete<T>(schema: z.ZodType<T>, path: string, query?: Request['query']): Promise<T> {
    return this.call(schema, { method: 'DELETE', path, query });
  }

  /** Follows the cursor until the list ends or `most` items have come. */
  async list<T>(
    item: z.ZodType<T>,
    path: string,
    query: Request['query'] = {},
    most = Infinity,
  ): Promise<T[]> {
    const items: T[] = [];
    let cursor: string | undefined;
    do {
      const limit = Math.min(MAX_PAGE_SIZE, most - items.length);
      const page = await this.get(pageOf(item), path, { ...query, limit, cursor });
      items.push(...page.items);
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined && items.length < most);
    return items;
  }

  async meta(): Promise<Meta> {
    const meta = await this.get(Meta, '/v1/meta');
    if (meta.protocol_version === PROTOCOL_VERSION) return meta;
    const message = `The server speaks protocol ${meta.protocol_version}, and this CLI ${PROTOCOL_VERSION}.`;
    throw new CliError('unsupported_version', message, 'Upgrade the older of the two.');
  }
}
