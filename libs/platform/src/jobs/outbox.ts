// What a feature does with jobs, in a transaction of its own.
import { v7 as uuid } from 'uuid';
import type { Tx } from '../database/database.js';
import { Prisma } from '../database/generated/client.js';
import type { Job } from './job-handler.js';

export const OUTBOX_CHANNEL = 'rookery_outbox';

/** It names the org, or none outside a tenant. */
const NOTIFY = Prisma.sql`SELECT pg_notify(${OUTBOX_CHANNEL}, current_setting('app.org'))`;

interface Queue {
  orgId: string;
  topic: string;
}
type Payload = Prisma.InputJsonObject;

/** Records a job in the transaction that causes it. Workers hear of it when that commits. */
export async function addToOutbox(
  tx: Tx,
  job: Queue & { payload: Payload; dueAt?: Date },
): Promise<void> {
  const { orgId, topic, payload, dueAt = null } = job;
  await tx.$executeRaw`
    WITH added AS (
      INSERT INTO outbox (id, org_id, topic, payload, due_at, owed_since)
      SELECT ${uuid()}::uuid, ${orgId}::uuid, ${topic}, ${JSON.stringify(payload)}::jsonb, at, at
      FROM coalesce(${dueAt}::timestamptz, clock_timestamp()) at
    )
    ${NOTIFY}`;
}

/** For a caller that may ask again and again. Two at once may still both add it, which is harmless. */
export async function addToOutboxOnce(
  tx: Tx,
  job: Parameters<typeof addToOutbox>[1],
): Promise<void> {
  if ((await countJobs(tx, job.topic, job.payload)) === 0) await addToOutbox(tx, job);
}

/** One job for each payload. */
export async function addAllToOutbox(
  tx: Tx,
  { orgId, topic }: Queue,
  payloads: readonly Payload[],
): Promise<void> {
  if (payloads.length === 0) return;
  await tx.$executeRaw`
    WITH added AS (
      INSERT INTO outbox (id, org_id, topic, payload)
      SELECT gen_random_uuid(), ${orgId}::uuid, ${topic}, payload
      FROM jsonb_array_elements(${JSON.stringify(payloads)}::jsonb) payload
    )
    ${NOTIFY}`;
}

/**
 * One job for each id, as parts of one piece of work. They are spread among the org's waiting jobs
 * in place of going behind them, so a small piece of work does not wait for a large one.
 */
export async function interleaveJobs(
  tx: Tx,
  { orgId, topic, payload }: Queue & { payload: Payload },
  ids: readonly string[],
): Promise<void> {
  await tx.$executeRaw`
    WITH front AS (
      SELECT coalesce(min(priority), 0) AS priority FROM outbox
      WHERE org_id = ${orgId}::uuid AND topic = ${topic} AND priority >= 0 AND due_at <= now()
    ), added AS (
      INSERT INTO outbox (id, org_id, topic, payload, priority)
      SELECT id, ${orgId}::uuid, ${topic}, ${JSON.stringify(payload)}::jsonb, priority + place
      FROM front, unnest(${ids}::uuid[]) WITH ORDINALITY AS part (id, place)
    )
    ${NOTIFY}`;
}

/** Puts the jobs with these payloads before the rest of their org's, since someone waits for them. */
export async function expediteJobs(
  tx: Tx,
  topics: readonly string[],
  payloads: readonly Payload[],
): Promise<void> {
  if (payloads.length === 0) return;
  await tx.$executeRaw`
    UPDATE outbox SET priority = -1
    WHERE id IN (
      SELECT id FROM outbox
      WHERE topic = ANY (${topics}::text[]) AND priority >= 0 AND lease IS NULL
        AND payload IN (SELECT jsonb_array_elements(${JSON.stringify(payloads)}::jsonb))
      FOR UPDATE SKIP LOCKED
    )`;
}

/** The org's jobs that are waiting or running. */
export function countJobs(tx: Tx, topic: string, payload: Payload): Promise<number> {
  return tx.outboxJob.count({ where: { topic, payload: { equals: payload } } });
}

/** False once the job was removed, or given to another worker because this one seemed dead. */
export async function holdsLease(tx: Tx, { id, lease }: Job): Promise<boolean> {
  return (await tx.outboxJob.count({ where: { id, lease } })) > 0;
}

/** Returns jobs of a batch to their places in the queue, untried, for any free slot to take. */
export async function handBackJobs(tx: Tx, jobs: readonly Job[]): Promise<void> {
  await tx.$executeRaw`
    WITH returned AS (
      UPDATE outbox SET lease = NULL, held_until = NULL, attempts = attempts - 1, due_at = owed_since
      WHERE id = ANY (${jobs.map(({ id }) => id)}::uuid[]) AND lease = ${jobs[0]?.lease}::uuid
    )
    ${NOTIFY}`;
}

export async function removeJobs(tx: Tx, ids: readonly string[]): Promise<void> {
  await tx.$executeRaw`DELETE FROM outbox WHERE id = ANY (${ids}::uuid[])`;
}

/** Adds the job in place of any whose payload contains this one's. A running one is not repeated. */
export async function replaceJob(tx: Tx, job: Queue & { payload: Payload }): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM outbox
    WHERE topic = ${job.topic} AND payload @> ${JSON.stringify(job.payload)}::jsonb`;
  await addToOutbox(tx, job);
}

/** Removes the other jobs with this one's topic and payload, unless they have been tried. */
export async function removeCopiesOfJob(
  tx: Tx,
  { id, topic, payload }: { id: string; topic: string; payload: Payload },
): Promise<void> {
  await tx.outboxJob.deleteMany({
    where: { id: { not: id }, topic, attempts: 0, payload: { equals: payload } },
  });
}

export async function notifyWorkers(tx: Tx): Promise<void> {
  await tx.$executeRaw(NOTIFY);
}
