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
}

export function queueIndexing(tx: Tx, orgId: string): Promise<void> {
  const dueAt = new Date(Date.now() + DELAY_MS);
  return addToOutbox(tx, { orgId, topic: INDEX_RUNS, payload: {}, dueAt });
}

/** The newest, or the one named. */
export async function findWaiting(
  db: Database,
  orgId: string,
  revisionId: string | undefined,
): Promise<WaitingRevision | undefined> {
  const chosen = revisionId ? sql`revision_id = ${revisionId}` : sql`NOT is_apart`;
  const [waiting] = await db.query<WaitingRevision>(
    orgId,
    sql`SELECT b.org_id AS "orgId", v.id, b.ticket, b.done, b.project_id AS "projectId",
               r.id AS "runId", r.agent_id AS "agentId", v.git ->> 'branch' AS branch,
               r.started_at AS "startedAt", v.number, r.latest_id = v.id AS "isLatest"
        FROM (SELECT * FROM search_backlog WHERE ${chosen} ORDER BY revision_id DESC LIMIT 1) b
        JOIN run_revisions v ON v.id = b.revision_id JOIN runs r ON r.id = v.run_id`,
  );
  return waiting;
}

/**
 * Records that `done` trials are indexed, or all if null. False if the revision has been purged or
 * deleted since it was found, or another job was quicker. If true, a purge waits for the commit.
 */
export async function advance(
  tx: Tx,
  waiting: WaitingRevision,
  done: number | null,
): Promise<boolean> {
  // The revision is locked first, as a deletion does it, so that the two cannot deadlock.
  const asFound = sql`
    revision_id = (SELECT id FROM run_revisions WHERE id = ${waiting.id}::uuid FOR KEY SHARE)
    AND ticket = ${waiting.ticket}::uuid AND done = ${waiting.done}`;
  const changed = await (done === null
    ? tx.$executeRaw`DELETE FROM search_backlog WHERE ${asFound}`
    : tx.$executeRaw`UPDATE search_backlog SET done = ${done} WHERE ${asFound}`);
  return changed > 0;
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
