import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Queue, Worker } from 'bullmq';
import { groupBy } from '#protocol';
import { Config } from '../config/config.js';
import { Database } from '../database/database.js';
import { Logger } from '../logging/logger.js';
import { Metrics } from '../operations/metrics.js';
import { BatchJobHandler } from './job-handler.js';
import { type Batch, LEASE_MS, Leases, RENEW_EVERY_MS } from './leases.js';
import { RedisConnections } from './redis.js';
import { findStalls, type QueueState } from './stalls.js';
import { describeTopic, runSubscribers, slotsOfOneOrg, type Topic } from './subscribers.js';
import { type TopicQueue, type Turn, TurnRelay } from './turn-relay.js';
import { WorkerCount } from './worker-count.js';

/** Apart from the queues of the first release, whose workers may still run during an upgrade. */
const PREFIX = 'turns';
/** A turn takes no more jobs after this long. Quick ones share the cost of going through the queue. */
const TURN_MS = 100;
/** Verification pauses between its turns. A longer pause means that it has nothing to do. */
const QUIET_MS = 200;
/** Background work then gets one batch, so that a worker that is never idle does not starve it. */
const LONGEST_YIELD_MS = 10_000;

type Served = TopicQueue &
  Pick<QueueState, 'runningSince' | 'lastTakenAt'> & { lastEndedAt: number };

/** The scheduler. BullMQ says whose turn it is, and Postgres which of that org's jobs is next. */
@Injectable()
export class JobRunner implements BeforeApplicationShutdown {
  private readonly served = new Map<string, Served>();
  private readonly workers: Worker<Turn>[] = [];
  private readonly shutdown = new AbortController();
  private readonly workerCount: WorkerCount;
  private readonly leases: Leases;
  private readonly relay: TurnRelay;
  private renewal?: NodeJS.Timeout;

  constructor(
    private readonly config: Config,
    private readonly metrics: Metrics,
    db: Database,
    private readonly redis: RedisConnections,
    private readonly logger: Logger,
    private readonly discovery: DiscoveryService,
  ) {
    this.workerCount = new WorkerCount(redis.shared);
    this.leases = new Leases(db, this.shutdown.signal);
    this.relay = new TurnRelay(config, db, logger, this.served, this.workerCount);
  }

  get topics(): string[] {
    return [...this.served.keys()];
  }

  private get queues(): Queue<Turn>[] {
    return [...this.served.values()].map(({ queue }) => queue);
  }

  async start(): Promise<void> {
    this.renewal = setInterval(() => {
      this.leases.renewAll().catch((err: unknown) => {
        this.logger.pino.warn({ err }, 'leases not renewed');
      });
    }, RENEW_EVERY_MS);
    const handlers = this.discovery
      .getProviders()
      .flatMap(({ instance }) => (instance instanceof BatchJobHandler ? [instance] : []));
    for (const [name, subscribers] of groupBy(handlers, (handler) => handler.topic)) {
      this.serve(describeTopic(name, subscribers));
    }
    await Promise.all([...this.queues, ...this.workers].map((part) => part.waitUntilReady()));
    this.relay.start();
  }

  async findStalls(): Promise<string[]> {
    const readQueue = async (topic: Served): Promise<QueueState> => {
      const [first] = await topic.queue.getWaiting(0, 0);
      return { ...topic, topic: topic.name, waitingSince: first?.timestamp ?? null };
    };
    const queues = await Promise.all([...this.served.values()].map(readQueue)).catch(() => null);
    if (!queues) return ['Redis does not answer.'];
    const { lastRelayedAt } = this.relay;
    return findStalls({ lastRelayedAt, queues }, Date.now(), this.config.stallSeconds * 1000);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.shutdown.abort();
    await this.relay.stop();
    await Promise.all([...this.workers, ...this.queues].map((part) => part.close()));
    clearInterval(this.renewal);
  }

  private serve(topic: Topic): void {
    const { name, concurrency } = topic;
    const queue = new Queue<Turn>(name, {
      connection: this.redis.shared,
      prefix: PREFIX,
      // The worker checks it. Here a slow start would time the question out, and end the process.
      skipVersionCheck: true,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    });
    const served = { ...topic, queue, runningSince: [], lastTakenAt: Date.now(), lastEndedAt: 0 };
    const run = (turn: Turn): Promise<void> => track(served, () => this.takeTurn(topic, turn));
    const worker = new Worker<Turn>(name, ({ data }) => run(data), {
      connection: this.redis.openForWorker(),
      prefix: PREFIX,
      concurrency,
      lockDuration: LEASE_MS,
      stalledInterval: 2000,
    });
    const onError = (err: Error): void => {
      this.logger.pino.warn({ err, topic: name }, 'queue error');
    };
    queue.on('error', onError);
    worker.on('error', onError).on('failed', (_, err) => onError(err));
    // Only now can a turn of the same number join the back of the queue.
    worker.on('completed', ({ data }) => this.relay.wake(data.orgId));
    this.served.set(name, served);
    this.workers.push(worker);
  }

  private async takeTurn(topic: Topic, { orgId }: Turn): Promise<void> {
    const endsAt = performance.now() + TURN_MS;
    do {
      if (topic.kind === 'background') await this.yieldToVerification();
      if (this.shutdown.signal.aborted) return;
      const slots = slotsOfOneOrg(topic, this.workerCount.value);
      const batch = await this.leases.claim(orgId, topic, slots);
      if (!batch) return;
      await this.attempt(topic, batch);
    } while (performance.now() < endsAt);
  }

  private async yieldToVerification(): Promise<void> {
    const isBusy = ({ kind, runningSince, lastEndedAt }: Served): boolean =>
      kind === 'verification' && (runningSince.length > 0 || Date.now() - lastEndedAt < QUIET_MS);
    const limit = AbortSignal.any([this.shutdown.signal, AbortSignal.timeout(LONGEST_YIELD_MS)]);
    while (!limit.aborted && [...this.served.values()].some(isBusy)) await sleep(QUIET_MS / 2);
  }

  private async attempt({ name: topic, subscribers }: Topic, batch: Batch): Promise<void> {
    const [{ id, orgId }] = batch;
    const fields = { job_id: id, jobs: batch.length, topic, org_id: orgId };
    const stopTimer = this.metrics.jobs.startTimer({ topic });
    try {
      const next = await runSubscribers(subscribers, batch);
      await this.leases.finish(batch, next);
      const ms = Math.round(stopTimer({ outcome: 'done' }) * 1000);
      if (!next) this.logger.pino.info({ ...fields, ms }, 'job done');
    } catch (err) {
      stopTimer({ outcome: 'failed' });
      this.logger.pino.error({ ...fields, err }, 'job failed');
      await this.leases.fail(batch, err);
    }
  }
}

async function track(topic: Served, work: () => Promise<void>): Promise<void> {
  const started = (topic.lastTakenAt = Date.now());
  const { runningSince } = topic;
  runningSince.push(started);
  await work().finally(() => {
    runningSince.splice(runningSince.indexOf(started), 1);
    topic.lastEndedAt = Date.now();
  });
}
