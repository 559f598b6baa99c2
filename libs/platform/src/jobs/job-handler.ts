export interface Job {
  /** Of its outbox row. */
  id: string;
  orgId: string;
  /** Ids only: a job's state lives in Postgres. */
  payload: unknown;
  /** From 1. It counts those that threw or whose worker died, since the last continuation. */
  attempt: number;
  /** Tells this attempt from any other: see `holdsLease`. */
  lease: string;
  /** Aborted when the worker shuts down. */
  signal: AbortSignal;
}

/** Runs a job again later, so that long work takes turns with the rest. It is no failure. */
export interface Continuation {
  againInMs: number;
}

export type Handled = Promise<Continuation | undefined> | Promise<void>;

/** A worker holds back its `background` jobs while it runs any of `verification`. */
export type JobKind = 'verification' | 'ordinary' | 'background';

/**
 * The worker runs each provider of this class, and several may share a topic. A job may repeat, so
 * finished work is a no-op.
 */
export abstract class BatchJobHandler {
  abstract readonly topic: string;
  /** Batches at once on one worker. One org gets three quarters of them, so give at least 2. */
  abstract readonly concurrency: number;
  /** A lower limit for one org, over all workers. */
  readonly orgConcurrency: number = Infinity;
  readonly kind: JobKind = 'ordinary';
  abstract readonly batchSize: number;

  /** The jobs are of one org. If this throws, each is tried again alone. */
  abstract handleAll(jobs: readonly [Job, ...Job[]]): Handled;
}

/** Takes one job at a time. */
export abstract class JobHandler extends BatchJobHandler {
  readonly batchSize = 1;

  abstract handle(job: Job): Handled;

  handleAll([job]: readonly [Job, ...Job[]]): Handled {
    return this.handle(job);
  }
}
