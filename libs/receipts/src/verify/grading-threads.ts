import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Injectable } from '@nestjs/common';
import type { GradeColumns, GradingTask } from './grade-receipt.js';

/** Receipts come in bursts. Between them, a thread's memory is given back. */
const IDLE_MS = 10_000;

/** Grades receipts off the worker's own thread, so that no receipt holds up any other job. */
@Injectable()
export class GradingThreads {
  private readonly idle = new Map<Worker, NodeJS.Timeout>();

  async grade(task: GradingTask, signal: AbortSignal): Promise<GradeColumns> {
    const thread = this.take();
    try {
      thread.postMessage(task);
      const [columns] = (await once(thread, 'message', { signal })) as [GradeColumns];
      this.putBack(thread);
      return columns;
    } catch (error) {
      await thread.terminate();
      throw error;
    }
  }

  private take(): Worker {
    const [thread = new Worker(new URL('./grading-thread.js', import.meta.url))] = this.idle.keys();
    clearTimeout(this.idle.get(thread));
    this.idle.delete(thread);
    return thread;
  }

  private putBack(thread: Worker): void {
    const end = (): void => {
      this.idle.delete(thread);
      void thread.terminate();
    };
    thread.unref();
    this.idle.set(thread, setTimeout(end, IDLE_MS).unref());
  }
}
