import type { Passage, SearchExcerpt, SearchFacets } from '#core';
import { allOf, type Database, Prisma } from '#platform';
import type { Outcome, SearchMatch } from '#protocol';
import { AGENTS } from '#sync';
import type { SearchKey } from './hit-finder.js';

const { sql } = Prisma;

export interface HitFilter extends SearchFacets {
  outcome?: Outcome;
}

export interface HitRow extends Omit<SearchMatch, keyof SearchExcerpt | 'started_at'> {
  /** Which of the keys it has. */
  index: number;
  passages: Passage[];
}

/** The first `most` that pass the filter. `OFFSET 0` keeps each join a look-up, so it can stop early. */
export function readHits(
  db: Database,
  orgId: string,
  keys: readonly SearchKey[],
  { outcome, agent, run, scenario, branch }: HitFilter,
  most: number,
): Promise<HitRow[]> {
  const ofTrial = allOf([
    [outcome, sql`outcome = ${outcome}`],
    [scenario, sql`scenario_id = ${scenario}`],
  ]);
  const ofRun = allOf([
    [agent, sql`r.agent_id = ${agent}`],
    [run, sql`r.id = ${run}`],
    [branch, sql`(SELECT git ->> 'branch' FROM run_revisions WHERE id = r.latest_id) = ${branch}`],
  ]);
  return db.query(
    orgId,
    sql`SELECT asked.number::int - 1 AS index, found.*
        FROM unnest(${keys.map((key) => key[1])}::uuid[], ${keys.map((key) => key[2])}::int[])
             WITH ORDINALITY asked (revision_id, place, number),
             LATERAL (
               SELECT s.scenario_id, s.trial, s.passages, t.*, r.*
               FROM search_texts s,
                    LATERAL (
                      SELECT left(title, 400) AS title, outcome, compromised FROM results
                      WHERE revision_id = s.revision_id AND scenario_id = s.scenario_id
                        AND trial = s.trial AND ${ofTrial} OFFSET 0) t,
                    LATERAL (
                      SELECT r.id AS run_id, r.local_id AS run_local_id,
                             (SELECT local_id FROM ${AGENTS} a WHERE id = r.agent_id) AS agent
                      FROM (SELECT * FROM runs WHERE latest_id = s.revision_id OFFSET 0) r
                      WHERE ${ofRun} OFFSET 0) r
               WHERE s.revision_id = asked.revision_id AND s.place = asked.place OFFSET 0) found
        ORDER BY asked.number LIMIT ${most}`,
  );
}
