import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { messageOf, OAuthRefusal, PACK_MEDIA_TYPE, Problem, readRetryAfterMs } from '#protocol';
import { CliError, EXIT } from '../cli-error.js';
import { type Incoming, type Outgoing, proxyTo, roundTrip } from './round-trip.js';

const REQUEST_TIMEOUT_MS = 180_000;
const SHORTEST_ATTEMPT_MS = 1000;
const BACKOFF = { minTimeout: 200, maxTimeout: 10_000, randomize: true };
/** Asked to stay away for longer, a command stops instead of hanging or coming back early. */
const MAX_RETRY_AFTER_SECONDS = 300;

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  /** Bytes are sent as a pack, URLSearchParams as a form, and anything else as JSON. */
  body?: object;
  retries?: number;
  /** For it with all its repeats, if that is sooner than the client's own limit. */
  giveUpAfterMs?: number;
  /** Called before each repeat. The attempt before it may have taken effect. */
  onRetry?: () => void;
}

type TimedRequest = Request & { deadline: number };

export type Answer = Pick<Incoming, 'bytes' | 'headers'>;

/** Where a request's token comes from. */
export interface Credential {
  token(): Promise<string>;
  /** Something to try in place of a token that the server refused, if there is anything. */
  replace?(refused: string): Promise<string>;
}

export interface RetryPolicy {
  retries: number;
  timeoutMs?: number;
  /** For one request with all its repeats. */
  giveUpAfterMs?: number;
  onRetry?: (error: RequestError) => void;
}

/** A request that failed. `status` is null when no answer came. */
export class RequestError extends CliError {
  constructor(
    readonly status: number | null,
    problem: Pick<Problem, 'code' | 'detail' | 'remedy'>,
    readonly retryAfterSeconds = 0,
  ) {
    super(
      problem.code,
      problem.detail,
      problem.remedy,
      status === 401 ? EXIT.signInNeeded : EXIT.couldNotFinish,
    );
  }
}

/** Whether the server, or the way to it, is at fault rather than the request. */
export function isTransient(error: unknown): error is RequestError {
  if (!(error instanceof RequestError)) return false;
  return (
    error.status === null || error.status >= 500 || error.status === 408 || error.status === 429
  );
}

export function hasStatus(error: unknown, ...statuses: (number | null)[]): error is RequestError {
  return error instanceof RequestError && statuses.includes(error.status);
}

/** Every request of the protocol is safe to repeat, so all of them are retried. */
export class HttpClient {
  /** One request's Retry-After holds back all the others too. */
  private quietUntil = 0;

  constructor(
    readonly url: string,
    private readonly credential: Credential | null,
    private readonly retryPolicy: RetryPolicy,
  ) {}

  async send(request: Request): Promise<Uint8Array> {
    return (await this.exchange(request)).bytes;
  }

  exchange(request: Request): Promise<Answer> {
    const giveUpAfterMs = Math.min(
      request.giveUpAfterMs ?? Infinity,
      this.retryPolicy.giveUpAfterMs ?? Infinity,
    );
    const deadline = Date.now() + giveUpAfterMs;
    return pRetry(() => this.sendSignedIn({ ...request, deadline }), {
      ...BACKOFF,
      maxRetryTime: giveUpAfterMs,
      retries: Math.min(request.retries ?? Infinity, this.retryPolicy.retries),
      onFailedAttempt: ({ error }) => {
        if (!mayRetry(error)) return;
        this.quietUntil = Math.max(this.quietUntil, Date.now() + error.retryAfterSeconds * 1000);
      },
      shouldRetry: ({ error }) => {
        if (!mayRetry(error) || this.quietUntil >= deadline) return false;
        this.retryPolicy.onRetry?.(error);
        request.onRetry?.();
        return true;
      },
    });
  }

  private async sendSignedIn(request: TimedRequest): Promise<Answer> {
    while (this.quietUntil > Date.now()) await sleep(this.quietUntil - Date.now());
    const { credential } = this;
    if (!credential) return this.sendOnce(request);
    const token = await credential.token();
    try {
      return await this.sendOnce(request, token);
    } catch (error) {
      if (!hasStatus(error, 401) || !credential.replace) throw error;
      return this.sendOnce(request, await credential.replace(token));
    }
  }

  private async sendOnce(request: TimedRequest, token?: string): Promise<Answer> {
    const { method, path, query = {} } = request;
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const { body, headers } = encode(request.body);
    const response = await roundTrip(url, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
        ...request.headers,
      },
      body,
      timeoutMs: Math.min(
        this.retryPolicy.timeoutMs ?? REQUEST_TIMEOUT_MS,
        Math.max(request.deadline - Date.now(), SHORTEST_ATTEMPT_MS),
      ),
    }).catch((error: unknown) => this.unreachable(error));
    if (response.status >= 200 && response.status < 300) return response;
    const problem = this.readProblem(url, response);
    const waitSeconds = Math.ceil(readRetryAfterMs(response.headers) / 1000);
    throw new RequestError(response.status, problem, waitSeconds);
  }

  private unreachable(error: unknown): never {
    const why =
      messageOf(error instanceof Error && error.cause ? error.cause : error) || 'no connection';
    const remedy =
      'Check ROOKERY_URL and any HTTPS_PROXY, and that the server is running. What was already sent is kept.';
    throw new RequestError(null, {
      code: 'unreachable',
      detail: `${this.url} did not answer (${why}).`,
      remedy,
    });
  }

  private readProblem(url: URL, response: Incoming): Pick<Problem, 'code' | 'detail' | 'remedy'> {
    const json = parseJson(response.bytes);
    const problem = Problem.safeParse(json).data;
    if (problem) return problem;
    const refusal = url.pathname.includes('/oauth/') && OAuthRefusal.safeParse(json).data;
    if (refusal) {
      const detail = `The server refused: ${refusal.error_description ?? refusal.error}`;
      return { code: refusal.error, detail, remedy: 'Run `rookery login` again.' };
    }
    return {
      code: `http_${response.status}`,
      detail: `${this.url} answered ${response.status} ${response.statusText}, and not as Rookery does.`,
      remedy: remedyForStranger(url, response.status),
    };
  }
}

/** For an answer that came from something between the CLI and the server. */
function remedyForStranger(url: URL, status: number): string {
  if (status === 413) return 'Let the proxy in front of the server pass requests of 1 MiB.';
  const proxy = proxyTo(url);
  return proxy
    ? `The request went through the proxy ${proxy.host}. Check its login, or add ${url.hostname} to NO_PROXY.`
    : 'Check that ROOKERY_URL is the address of the server itself.';
}

function mayRetry(error: unknown): error is RequestError {
  return isTransient(error) && error.retryAfterSeconds <= MAX_RETRY_AFTER_SECONDS;
}

function encode(body: object | undefined): Pick<Outgoing, 'headers' | 'body'> {
  if (body === undefined) return { body, headers: {} };
  if (body instanceof URLSearchParams) {
    return {
      body: body.toString(),
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    };
  }
  if (body instanceof Uint8Array) return { body, headers: { 'content-type': PACK_MEDIA_TYPE } };
  return { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
}

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
