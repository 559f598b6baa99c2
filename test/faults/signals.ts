// Signals for the processes that the suite started. `find` gives one as it is now, after any restart.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import { identify, isRunning } from '../../apps/server/launcher/process-identity.js';

/** A fault counts once it has hit something. */
export const land = (attempt) => vi.waitUntil(attempt, { timeout: 60_000, interval: 50 });

function send(target, name) {
  try {
    return Boolean(target) && isRunning(target) && process.kill(target.pid, name) && target;
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
    return false;
  }
}

export const signal = (find, name) => land(() => send(find(), name));

function childrenOf({ pid }) {
  const listed = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8');
  return (listed.match(/\d+/g) ?? []).map((child) => identify(Number(child)));
}

/** A stall goes on while later faults come. */
export class Stalls {
  #running = [];

  /** With its children, since each session of Postgres is a process. */
  async begin(find, ms) {
    const parent = await signal(find, 'SIGSTOP');
    const children = childrenOf(parent).map((child) => send(child, 'SIGSTOP'));
    const resume = () => [...children, parent].forEach((one) => send(one, 'SIGCONT'));
    this.#running.push(sleep(ms).then(resume));
  }

  ended() {
    return Promise.all(this.#running);
  }
}
