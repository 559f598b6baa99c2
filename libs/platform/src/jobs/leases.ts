import { v7 as uuid } from 'uuid';
import { messageOf } from '#protocol';
import type { Database } from '../database/database.js';
import { Prisma } from '../database/generated/client.js';
import type { Continuation, Job } from './job-handler.js';
import type { Topic } from './subscribers.js';

/** How soon a killed worker's job goes to another. */
export const LEASE_MS = 10_000;
export const RENEW_EVERY_MS = 2500;
const LEASE_TIME = Prisma.raw(`interval '${LEASE_MS} ms'`);

/** Jobs of one org, under one lease. */
export type Batch = readonly [Job, ...Job[]];

/**
 * A worker's hold on the jobs that it runs. Each step is one round trip, and changes only rows that
 * still have this lease, so a worker that comes back from a stall undoes nothing.
 */
export class Leases {
  private readonly held = new Map<string, Batch>();

  constructor(
    private readonly db: Database,
    private readonly signal: AbortSignal,
  ) {}

  /** Null if none of the org's jobs is due, or it has filled its `slots`. */
  async claim(orgId: string, { name, batchSize }: Topic, slots: number): Promise<Batch | null> {
    const lease = uuid();
    const rows = await this.db.query<Pick<Job, 'id' | 'payload' | 'attempt'>>(
      orgId,
      Prisma.sql`
        SELECT id, payload, attempts AS attempt
        FROM claim_jobs(${orgId}::uuid, ${name}, ${batchSize}::int, ${slots}::int, ${lease}::uuid,
                        ${[...this.held.keys()]}::uuid[], ${LEASE_TIME})
        ORDER BY owed_since`,
    );
    const [first, ...rest] = rows.map((row) => ({ ...row, orgId, lease, signal: this.signal }));
    if (!first) return null;
    const batch = [first, ...rest] as const;
    this.held.set(lease, batch);
    return batch;
  }

  async renewAll(): Promise<void> {
    if (this.held.size === 0) return;
    const ids = [...this.held.values()].flat().map(({ id }) => id);
    await this.db.queryBeforeTenant(
      Prisma.sql`SELECT renew_leases(${ids}::uuid[], ${[...this.held.keys()]}::uuid[], ${LEASE_TIME})`,
    );
  }

  /** Deletes the jobs, or puts them back as new if they go on. */
  finish(batch: Batch, next: Continuation | undefined): Promise<void> {
    if (!next) {
      return this.release(batch, Prisma.sql`DELETE FROM outbox WHERE ${stillLeased(batch)}`);
    }
    const at = Prisma.sql`now() + make_interval(secs => ${next.againInMs / 1000}::float8)`;
    return this.release(
      batch,
      Prisma.sql`
        UPDATE outbox
        SET lease = NULL, held_until = NULL, attempts = 0, last_error = NULL,
            due_at = ${at}, owed_since = ${at}
        WHERE ${stillLeased(batch)}`,
    );
  }

  /** After its backoff a job goes first, since others may be waiting for what it still holds. */
  fail(batch: Batch, error: unknown): Promise<void> {
    const message = messageOf(error).replaceAll('\0', '').slice(0, 1000);
    return this.release(
      batch,
      Prisma.sql`
        UPDATE outbox
        SET lease = NULL, held_until = NULL, last_error = ${message}, priority = -1,
            due_at = job_backoff_end(attempts)
        WHERE ${stillLeased(batch)}`,
    );
  }

  /** If the statement fails, the lease runs out. */
  private async release([{ orgId, lease }]: Batch, statement: Prisma.Sql): Promise<void> {
    await this.db.query(orgId, statement).finally(() => this.held.delete(lease));
  }
}

function stillLeased(batch: Batch): Prisma.Sql {
  const [{ lease }] = batch;
  return Prisma.sql`id = ANY (${batch.map(({ id }) => id)}::uuid[]) AND lease = ${lease}::uuid`;
}
