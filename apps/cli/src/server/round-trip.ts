import { once } from 'node:events';
import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import manifest from '#package' with { type: 'json' };
import { proxyFor, proxyLoginOf, readProxies } from '#protocol';

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | Uint8Array | undefined;
  timeoutMs: number;
}

export interface Incoming {
  status: number;
  statusText: string;
  headers: Record<string, string | undefined>;
  bytes: Uint8Array;
}

export function proxyTo(url: URL): URL | null {
  return proxyFor(url, readProxies(process.env));
}

/**
 * Not `fetch`: on Node 20 it knows no proxy, and never settles if its first connection is closed at
 * once, as a balancer does with no backend. No redirect is followed: it could take the token elsewhere.
 */
export async function roundTrip(url: URL, outgoing: Outgoing): Promise<Incoming> {
  const { method, body, timeoutMs } = outgoing;
  const signal = AbortSignal.timeout(timeoutMs);
  const headers = {
    'user-agent': `rookery/${manifest.version}`,
    accept: '*/*',
    // A stored file must arrive as it was uploaded, even one that is itself compressed.
    'accept-encoding': 'identity',
    ...(body !== undefined && { 'content-length': String(Buffer.byteLength(body)) }),
    ...outgoing.headers,
  };
  try {
    const request = await open(url, { method, headers, signal });
    // Once an answer has begun, reading it reports any error.
    request.on('error', () => undefined).end(body);
    const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
    return await read(response);
  } catch (error) {
    throw signal.aborted ? new Error(`timed out after ${timeoutMs / 1000} s`) : error;
  }
}

async function open(
  url: URL,
  options: Pick<Outgoing, 'method' | 'headers'> & { signal: AbortSignal },
): Promise<ClientRequest> {
  const proxy = proxyTo(url);
  if (!proxy) return requestTo(url, options);
  if (url.protocol === 'https:') {
    const { HttpsProxyAgent } = await import('https-proxy-agent');
    const agent = new HttpsProxyAgent(proxy, { signal: options.signal });
    return requestTo(url, { ...options, agent });
  }
  const login = proxyLoginOf(proxy);
  const basic = login && Buffer.from(`${login.username}:${login.password}`).toString('base64');
  return requestTo(new URL(proxy.origin), {
    ...options,
    path: url.href,
    headers: {
      ...options.headers,
      host: url.host,
      ...(basic && { 'proxy-authorization': `Basic ${basic}` }),
    },
  });
}

async function requestTo(url: URL, options: RequestOptions): Promise<ClientRequest> {
  // Loaded late, so that a command which sends nothing does not wait for it.
  const { request } = await (url.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));
  return request(url, options);
}

async function read(response: IncomingMessage): Promise<Incoming> {
  const texts = Object.entries(response.headers).map(
    ([name, value]) => [name, String(value)] as const,
  );
  return {
    status: response.statusCode ?? 0,
    statusText: response.statusMessage ?? '',
    headers: Object.fromEntries(texts),
    bytes: Buffer.concat((await response.toArray()) as Buffer[]),
  };
}
