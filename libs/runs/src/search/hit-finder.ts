import { z } from 'zod';
import { type Database, Prisma } from '#platform';
import { Id, Timestamp } from '#protocol';
import type { ProjectScope } from '#sync';

const { sql } = Prisma;

const ROWS_A_STRETCH = 2000;
/** With fewer hits than this in a stretch, the index is quicker than reading on. */
const DENSE_HITS = 10;
/** The index gives hits in no order, so all must be fetched. Past this many, reading on is quicker. */
const MAX_INDEX_HITS = 20_000;

/** A row's run time, revision and place. Searches go down this order. */
export const SearchKey = z.tuple([Timestamp, Id, z.int32()]);
export type SearchKey = z.infer<typeof SearchKey>;

export interface Stretch {
  hits: SearchKey[];
  /** Where the next stretch begins. Null after the last. */
  end: SearchKey | null;
}

interface KeyRow {
  started_at: Date;
  revision_id: string;
  place: number;
}

/**
 * Finds the rows that have all of some terms, newest first. Common terms are found by reading the
 * newest rows, and rare ones by the index. The first stretch tells which kind they are.
 */
export class HitFinder {
  private way: 'read' | 'index' | 'read_to_the_end' = 'read';

  constructor(
    private readonly db: Database,
    private readonly project: ProjectScope,
    private readonly terms: readonly number[],
    private readonly since: string,
  ) {}

  async after(key: SearchKey): Promise<Stretch> {
    if (this.way === 'index') {
      const stretch = await this.lookUp(key);
      if (stretch) return stretch;
      this.way = 'read_to_the_end';
    }
    const stretch = await this.read(key);
    if (this.way === 'read' && stretch.hits.length < DENSE_HITS) this.way = 'index';
    return stretch;
  }

  private async read(key: SearchKey): Promise<Stretch> {
    const rows = await this.db.query<KeyRow & { is_hit: boolean; is_last: boolean }>(
      this.project.orgId,
      sql`SELECT * FROM (
            SELECT started_at, revision_id, place, terms @> ${this.terms}::int[] AS is_hit,
                   row_number() OVER newest = ${ROWS_A_STRETCH} AS is_last
            FROM search_texts WHERE project_id = ${this.project.id} AND ${this.isLeft(key)}
            WINDOW newest AS (ORDER BY ${NEWEST_FIRST} ROWS UNBOUNDED PRECEDING)
            ORDER BY ${NEWEST_FIRST} LIMIT ${Prisma.raw(String(ROWS_A_STRETCH))}) stretch
          WHERE is_hit OR is_last ORDER BY ${NEWEST_FIRST}`,
    );
    const last = rows.at(-1);
    return {
      hits: rows.filter((row) => row.is_hit).map(toKey),
      end: last?.is_last ? toKey(last) : null,
    };
  }

  /** Null when there are too many. */
  private async lookUp(key: SearchKey): Promise<Stretch | null> {
    const rows = await this.db.query<(KeyRow | { place: null }) & { total: number }>(
      this.project.orgId,
      sql`WITH hits AS MATERIALIZED (
            SELECT * FROM find_search_hits(${this.project.id}, ${this.terms}, ${MAX_INDEX_HITS}))
          SELECT * FROM (SELECT count(*)::int AS total FROM hits) counted
          LEFT JOIN (SELECT * FROM hits WHERE ${this.isLeft(key)}
                     ORDER BY ${NEWEST_FIRST} LIMIT ${ROWS_A_STRETCH}) newest ON true
          ORDER BY ${NEWEST_FIRST}`,
    );
    if (rows[0]?.total === MAX_INDEX_HITS) return null;
    const hits = rows.flatMap((row) => (row.place === null ? [] : [toKey(row)]));
    return { hits, end: hits[ROWS_A_STRETCH - 1] ?? null };
  }

  private isLeft([startedAt, revisionId, place]: SearchKey): Prisma.Sql {
    return sql`started_at >= ${this.since}::timestamptz AND (started_at, revision_id, place) <
               (${startedAt}::timestamptz, ${revisionId}::uuid, ${place}::int)`;
  }
}

const NEWEST_FIRST = sql`started_at DESC, revision_id DESC, place DESC`;

function toKey(row: KeyRow): SearchKey {
  return [row.started_at.toISOString(), row.revision_id, row.place];
}
