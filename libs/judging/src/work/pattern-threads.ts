import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Injectable } from '@nestjs/common';
import { PATTERN_TIME_LIMIT_MS, type PatternAnswer, type PatternRunner } from '#core';

const MAX_IDLE_THREADS = 4;
const HEAP_MB = 512;
const LOOK_EVERY_MS = 100;

/** Runs users' patterns off the worker's own thread, which a runaway one therefore never holds up. */
@Injectable()
export class PatternThreads {
  private readonly idle: Worker[] = [];

  readonly run: PatternRunner = async (task) => {
    const thread = this.idle.pop() ?? (await startThread());
    const before = await thread.cpuUsage();
    const ended = new AbortController();
    const { signal } = ended;
    let isSound = false;
    try {
      thread.postMessage(task);
      const [answer] = (await Promise.race([
        once(thread, 'message', { signal }),
        runOutOfTime(thread, before, signal),
      ])) as [PatternAnswer];
      isSound = answer.kind !== 'timeout';
      return answer;
    } catch {
      return { kind: 'invalid', message: `It needs more than ${HEAP_MB} MB of memory.` };
    } finally {
      ended.abort();
      if (isSound && this.idle.length < MAX_IDLE_THREADS) this.idle.push(thread);
      else await thread.terminate();
    }
  };
}

/** By the thread's own processor time: by the clock, a busy machine would fail a sound pattern. */
async function runOutOfTime(
  thread: Worker,
  before: NodeJS.CpuUsage,
  signal: AbortSignal,
): Promise<[PatternAnswer]> {
  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    const { user, system } = await thread.cpuUsage(before);
    if ((user + system) / 1000 >= PATTERN_TIME_LIMIT_MS) return [{ kind: 'timeout' }];
  }
}

async function startThread(): Promise<Worker> {
  const thread = new Worker(new URL('./pattern-thread.js', import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  await once(thread, 'message');
  thread.unref();
  return thread;
}
