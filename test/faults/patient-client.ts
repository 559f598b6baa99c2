import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

/** Far longer than any fault lasts, on a busy machine too. */
const HANG_MS = 90_000;
/** These wait for workers, for jobs that may each sit out several leases and backoffs. */
const WAITING_COMMANDS = /^(import|gate|run) /;
const WAITING_HANG_MS = 300_000;
const WORTH_A_RETRY = ['unreachable', 'unavailable', 'blobs_missing'];

/** Asks until it is answered. No attempt may hang, and each failure must be worth a retry. */
export function patientClient(org, seen) {
  const note = (code) => (seen.failures[code] = (seen.failures[code] ?? 0) + 1);

  async function timed(name, attempt) {
    const started = Date.now();
    const hang = Promise.withResolvers();
    const limit = WAITING_COMMANDS.test(name) ? WAITING_HANG_MS : HANG_MS;
    const timer = setTimeout(() => hang.reject(new Error(`${name} hangs.`)), limit);
    const answer = await Promise.race([attempt, hang.promise]).finally(() => clearTimeout(timer));
    seen.slowestMs = Math.max(seen.slowestMs, Date.now() - started);
    return answer;
  }

  /** The response, which is a success or has the status that is `allowed`. */
  async function send(method, path, { allowed, ...options } = {}) {
    const name = `${method} ${path}`;
    for (; ; await sleep(200)) {
      const response = await timed(
        name,
        org.request(method, path, options).catch(() => null),
      );
      if (response && (response.status < 300 || response.status === allowed)) return response;
      if (response) expect(response.body, name).toMatchObject({ status: 503, retryable: true });
      note(response?.body.code ?? 'unreachable');
    }
  }

  /** The result, which is a success or a gate's answer. */
  async function command(cwd, args, { beforeEach } = {}) {
    // A sync gives up soon, so that it is also started again from nothing.
    const env = { ROOKERY_RETRIES: WAITING_COMMANDS.test(args) ? '6' : '3' };
    for (;;) {
      beforeEach?.();
      const { code, result } = await timed(args, org.cli(cwd, args, env));
      if (result.ok || (result.decision && !result.code)) return { ...result, exit_code: code };
      expect(WORTH_A_RETRY, JSON.stringify(result)).toContain(result.code);
      note(result.code);
    }
  }

  const get = async (path) => (await send('GET', path)).body;
  const list = async (path, filter = '') => (await get(`${path}?limit=1000&${filter}`)).items;
  return { send, command, get, list };
}
