import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type pg from 'pg';
import { mustGet } from '#protocol';
import type { Config } from '../config/config.js';
import { connectToDatabase, hasOwnSession } from '../database/connect.js';
import type { Database } from '../database/database.js';
import { Prisma } from '../database/generated/client.js';
import type { Logger } from '../logging/logger.js';
import { OUTBOX_CHANNEL } from './outbox.js';
import { slotsOfOneOrg, type Topic } from './subscribers.js';
import type { WorkerCount } from './worker-count.js';

const POLL_INTERVAL_MS = 1000;
const POLL_INTERVAL_WITHOUT_NOTIFICATIONS_MS = 250;
/** News that comes in a burst is looked at together. */
const LEAST_PAUSE_MS = 10;
const COUNT_AT_MOST = 1000;
const EVERY_ORG = '';

/** All that BullMQ holds: an org's place in the queue of a topic. */
export interface Turn {
  orgId: string;
}

export type TopicQueue = Topic & { queue: Queue<Turn> };

interface DueJobs extends Turn {
  topic: string;
  due: number;
  running: number;
}

/**
 * Queues turns for each org that has jobs due, as many as it may use at once. They are numbered,
 * so a repeat adds nothing, and a backlog of any length takes only a few places in the queue.
 */
export class TurnRelay {
  lastRelayedAt = Date.now();
  private listener: pg.Client | null = null;
  private running: Promise<void> | null = null;
  private isStopped = false;
  private hears = true;
  private nextPollAt = 0;
  private readonly orgsWithNews = new Set<string>();
  private alarm = new AbortController();

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly logger: Logger,
    private readonly topics: ReadonlyMap<string, TopicQueue>,
    private readonly workers: WorkerCount,
  ) {}

  start(): void {
    this.running = this.run();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.alarm.abort();
    await this.running;
    await this.listener?.end();
  }

  /** Looks at an org's jobs now, and not only at the next poll. */
  wake(orgId: string): void {
    this.orgsWithNews.add(orgId);
    this.alarm.abort();
  }

  private async run(): Promise<void> {
    while (!this.isStopped) {
      const isPoll = performance.now() >= this.nextPollAt || this.orgsWithNews.has(EVERY_ORG);
      const orgIds = isPoll ? null : [...this.orgsWithNews];
      this.orgsWithNews.clear();
      try {
        if (isPoll) await this.beginPoll();
        await this.relay(orgIds);
      } catch (err) {
        this.logger.pino.warn({ err }, 'outbox relay failed');
      }
      await this.rest();
    }
  }

  private async beginPoll(): Promise<void> {
    const interval = this.hears ? POLL_INTERVAL_MS : POLL_INTERVAL_WITHOUT_NOTIFICATIONS_MS;
    this.nextPollAt = performance.now() + interval;
    this.listener ??= await this.listen();
    await this.workers.refresh();
  }

  private async relay(orgIds: string[] | null): Promise<void> {
    const found = await this.db.queryBeforeTenant<DueJobs>(
      Prisma.sql`
        SELECT org_id AS "orgId", topic, due, running
        FROM list_due_jobs(${orgIds}::uuid[], ${[...this.topics.keys()]}::text[], ${COUNT_AT_MOST}::int)`,
    );
    await Promise.all(found.map((jobs) => this.queueTurns(jobs)));
    this.lastRelayedAt = Date.now();
  }

  private async queueTurns({ orgId, topic: name, due, running }: DueJobs): Promise<void> {
    const topic = mustGet(this.topics, name);
    const slots = slotsOfOneOrg(topic, this.workers.value);
    if (running >= slots) return;
    const length = Math.min(slots, running + Math.ceil(due / topic.batchSize));
    await topic.queue.addBulk(
      Array.from({ length }, (_, n) => ({
        name,
        data: { orgId },
        opts: { jobId: `${orgId}.${n}` },
      })),
    );
  }

  /** Notifications only shorten the wait: polling alone would find every job. */
  private async listen(): Promise<pg.Client> {
    const client = await connectToDatabase(this.config.databaseUrl);
    client.on('error', () => (this.listener = null));
    client.on('notification', ({ payload = EVERY_ORG }) => this.wake(payload));
    // Behind a pooler, the notifications would go to whichever client has that session next.
    this.hears = await hasOwnSession(client);
    if (this.hears) await client.query(`LISTEN ${OUTBOX_CHANNEL}`);
    return client;
  }

  private async rest(): Promise<void> {
    await sleep(LEAST_PAUSE_MS);
    if (this.orgsWithNews.size > 0 || this.isStopped) return;
    this.alarm = new AbortController();
    const untilPoll = Math.max(0, Math.ceil(this.nextPollAt - performance.now()));
    await sleep(untilPoll, undefined, { signal: this.alarm.signal }).catch(() => undefined);
  }
}
