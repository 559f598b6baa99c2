// The revisions that wait to be indexed. A trigger on `run_revisions` adds and withdraws them.
import { addToOutbox, type Database, Prisma, type Tx } from '#platform';
import type { ProjectScope } from '#sync';

const { sql } = Prisma;

export const INDEX_RUNS = 'search.index';

/** Lets the gate go first, and the runs of one sync share a job. */
const DELAY_MS = 2000;

export interface WaitingRevision {
  orgId: string;
  id: string;
  ticket: string;
  done: number;
  projectId: string;
  runId: string;
  agentId: string;
  branch: string | null;
  startedAt: Date;
  number: number;
  isLatest: boolean;
  planned: number;
}

export function queueIndexing(tx: Tx, orgId: string): Promise<void> {
  const dueAt = new Date(Date.now() + DELAY_MS);
  return addToOutbox(tx, { orgId, topic: INDEX_RUNS, payload: {}, dueAt });
}

/** The newest, up to `most` of them, or the one named. */
export function findWaiting(
  db: Database,
  orgId: string,
  revisionId: string | undefined,
  most: number,
): Promise<WaitingRevision[]> {
  const chosen = revisionId ? sql`revision_id = ${revisionId}` : sql`NOT is_apart`;
  return db.query<WaitingRevision>(
    orgId,
    sql`SELECT b.org_id AS "orgId", v.id, b.ticket, b.done, b.project_id AS "projectId",
               r.id AS "runId", r.agent_id AS "agentId", v.git ->> 'branch' AS branch,
               r.started_at AS "startedAt", v.number, r.latest_id = v.id AS "isLatest", v.planned
        FROM (SELECT * FROM search_backlog WHERE ${chosen} ORDER BY revision_id DESC LIMIT ${most}::int) b
        JOIN run_revisions v ON v.id = b.revision_id JOIN runs r ON r.id = v.run_id
        ORDER BY v.id DESC`,
  );
}

/**
 * Records how many trials of each revision are now indexed, or all if null. False, with nothing
 * recorded, if one has been purged or deleted since it was found, or another job was quicker. If
 * true, a purge waits for the commit.
 */
export async function advance(
  tx: Tx,
  steps: readonly { waiting: WaitingRevision; next: number | null }[],
): Promise<boolean> {
  // Nothing may deadlock with a deletion. So a revision is locked first, as it does, and of several
  // none is waited for.
  const orSkip = steps.length > 1 ? sql`SKIP LOCKED` : Prisma.empty;
  const rows = steps.map(({ waiting: { id, ticket, done }, next }) => ({ id, ticket, done, next }));
  const asked = sql`
    jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) AS step(id uuid, ticket uuid, done int, next int)`;
  const held = await tx.$executeRaw`
    SELECT FROM ${asked}, LATERAL (
      SELECT FROM search_backlog
      WHERE revision_id = (SELECT id FROM run_revisions WHERE id = step.id FOR KEY SHARE ${orSkip})
        AND ticket = step.ticket AND done = step.done
      FOR UPDATE ${orSkip}) found`;
  if (held < steps.length) return false;
  const ended = rows.filter(({ next }) => next === null).map(({ id }) => id);
  await tx.$executeRaw`
    WITH ended AS (DELETE FROM search_backlog WHERE revision_id = ANY (${ended}::uuid[]))
    UPDATE search_backlog SET done = step.next FROM ${asked}
    WHERE revision_id = step.id AND step.next IS NOT NULL`;
  return true;
}

/** A damaged run gets a job of its own, which reports its error and holds up no other. */
export async function setApart(tx: Tx, { orgId, id, ticket }: WaitingRevision): Promise<void> {
  const { count } = await tx.searchBacklog.updateMany({
    where: { revisionId: id, ticket, isApart: false },
    data: { isApart: true },
  });
  if (count > 0) await addToOutbox(tx, { orgId, topic: INDEX_RUNS, payload: { revisionId: id } });
}

/** Those that wait for verification count too. */
export async function countUnindexedRuns(db: Database, project: ProjectScope): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    project.orgId,
    sql`SELECT count(*)::int
        FROM (SELECT revision_id AS id FROM search_backlog WHERE project_id = ${project.id}
              UNION ALL SELECT id FROM run_revisions WHERE verified_at IS NULL) waiting
        WHERE (SELECT project_id FROM runs WHERE latest_id = waiting.id) = ${project.id}`,
  );
  return row?.count ?? 0;
}
