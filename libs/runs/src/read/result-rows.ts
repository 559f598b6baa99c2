// The queries behind the result pages, whose columns are named as the API's fields are.
import { z } from 'zod';
import { countTrials, type TrialFile } from '#core';
import { allOf, type Database, Prisma, readCursor, rowsToFetch } from '#platform';
import {
  type HistoryEntry,
  type HistoryQuery,
  Id,
  Name,
  Ordinal,
  Outcome,
  type Result,
  type ResultDetail,
  type ResultQuery,
  type SettledTrial,
  type SettledTrialQuery,
} from '#protocol';
import { MISMATCH } from '../trials/failure-rows.js';
import { NewestFirstKey } from './run-rows.js';

const { sql } = Prisma;

const WorstFirstKey = z.tuple([Outcome, Name]);
const TrialKey = z.tuple([Id, Name, Ordinal]);

const RESULT = sql`
  s.scenario_id, s.title, s.feature_id, s.class, s.category, s.definition_digest, s.outcome,
  coalesce(s.causes, '{}') AS causes, s.written_status, s.compromised, s.latency_ms, s.turns,
  s.tokens_in, s.tokens_out, s.trial, s.settled_by, s.detail, s.disputed, s.rewritten,
  s.uploaded_outcome,
  (SELECT json_agg(json_build_object('trial', trial, 'outcome', outcome, 'compromised', compromised) ORDER BY trial)
   FROM results WHERE revision_id = s.revision_id AND scenario_id = s.scenario_id) AS all_trials`;

export type ResultRow = Omit<Result, 'trials'> & Pick<ResultDetail, 'all_trials'>;

export function presentResult({ all_trials: all, ...row }: ResultRow): Result {
  return { ...row, trials: countTrials(all) };
}

type TrialRow = ResultRow & { body: unknown; files: TrialFile[] };

interface RevisionKey {
  orgId: string;
  revisionId: string;
}

export interface HistoryRow extends ResultRow, Pick<HistoryEntry, 'run'> {
  started_at: Date;
  revision_id: string;
}

export function listResultsOf(
  db: Database,
  { orgId, revisionId }: RevisionKey,
  query: ResultQuery,
): Promise<ResultRow[]> {
  const after = readCursor(query, WorstFirstKey);
  const mentions = (column: Prisma.Sql): Prisma.Sql =>
    sql`strpos(lower(${column}), lower(${query.q})) > 0`;
  const conditions = allOf([
    [query.outcome, sql`s.outcome = ${query.outcome}`],
    [query.compromised, sql`s.compromised = ${query.compromised}`],
    [query.feature, sql`s.feature_id = ${query.feature}`],
    [query.class, sql`s.class = ${query.class}`],
    [query.category, sql`s.category = ${query.category}`],
    [query.q, sql`(${mentions(sql`s.scenario_id`)} OR ${mentions(sql`s.title`)})`],
    [after, sql`(s.outcome, s.scenario_id) > (${after?.[0]}, ${after?.[1]})`],
  ]);
  return db.query(
    orgId,
    sql`SELECT ${RESULT} FROM results s WHERE s.revision_id = ${revisionId} AND s.is_worst AND ${conditions}
        ORDER BY s.outcome, s.scenario_id LIMIT ${rowsToFetch(query)}`,
  );
}

export async function findResult(
  db: Database,
  { orgId, revisionId }: RevisionKey,
  scenarioId: string,
  trial: number | undefined,
): Promise<TrialRow | undefined> {
  const isAsked = trial === undefined ? sql`s.is_worst` : sql`s.trial = ${trial}`;
  const [row] = await db.query<TrialRow>(
    orgId,
    sql`SELECT ${RESULT}, s.body, s.files FROM results s
        WHERE s.revision_id = ${revisionId} AND s.scenario_id = ${scenarioId} AND ${isAsked}`,
  );
  return row;
}

/** The trials of which the server knows more than their own files say. */
export function listSettledTrials(
  db: Database,
  project: { orgId: string; id: string },
  query: SettledTrialQuery,
): Promise<SettledTrial[]> {
  const after = readCursor(query, TrialKey);
  const isLater = sql`(r.id, s.scenario_id, s.trial) > (${after?.[0]}, ${after?.[1]}, ${after?.[2]})`;
  return db.query(
    project.orgId,
    sql`SELECT r.id AS run_id, s.scenario_id, s.trial, s.outcome, s.compromised, s.settled_by,
               s.detail, s.disputed, s.rewritten, mismatch
        FROM runs r JOIN results s ON s.revision_id = r.latest_id, ${MISMATCH}
        WHERE r.project_id = ${project.id} AND r.id = ANY (${query.runs})
          AND (s.settled_by <> 'uploaded' OR s.disputed OR s.rewritten)
          AND ${allOf([[after, isLater]])}
        ORDER BY r.id, s.scenario_id, s.trial LIMIT ${rowsToFetch(query)}`,
  );
}

/** One scenario across the latest revisions of its agent's runs. */
export function listHistoryOf(
  db: Database,
  scenario: { orgId: string; agentId: string; id: string },
  query: HistoryQuery,
): Promise<HistoryRow[]> {
  const after = readCursor(query, NewestFirstKey);
  const conditions = allOf([
    [query.outcome, sql`s.outcome = ${query.outcome}`],
    [after, sql`(s.started_at, s.revision_id) < (${after?.[0]}, ${after?.[1]})`],
  ]);
  return db.query(
    scenario.orgId,
    sql`SELECT ${RESULT}, s.started_at, s.revision_id, latest.run
        FROM results s,
             LATERAL (
               SELECT json_build_object(
                 'id', r.id, 'local_id', r.local_id, 'revision', v.number,
                 'created', nullif(r.created, ''), 'test_mode', v.test_mode,
                 'verification', v.verification, 'rewritten', v.rewritten) AS run
               FROM runs r JOIN run_revisions v ON v.id = r.latest_id
               WHERE r.latest_id = s.revision_id AND (${query.include_test === true} OR NOT v.test_mode)
               OFFSET 0
             ) latest
        WHERE s.agent_id = ${scenario.agentId} AND s.scenario_id = ${scenario.id} AND s.is_worst
          AND ${conditions}
        ORDER BY s.started_at DESC, s.revision_id DESC LIMIT ${rowsToFetch(query)}`,
  );
}
