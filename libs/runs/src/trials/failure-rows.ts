// The trials that stand for their scenarios, as failure groups read them.
import type { ExampleTrial, Failure } from '#core';
import { Prisma, type Tx } from '#platform';

const { sql } = Prisma;

export interface ScenarioKey {
  revision_id: string;
  scenario_id: string;
}

type Keys = Omit<Failure, 'agent' | 'profile' | 'outcome'> & ScenarioKey;
export type FailureRow = Keys & Pick<Failure, 'outcome'>;

/** Of the assessment that settled the trial `s`. `OFFSET 0` has Postgres look for it only once. */
export const MISMATCH = sql`LATERAL (
  SELECT (SELECT a -> 'mismatch' FROM jsonb_array_elements(s.assessments) a
          WHERE a ->> 'by' = s.settled_by LIMIT 1) AS mismatch OFFSET 0
) m`;

const KEYS = sql`
  s.revision_id, s.scenario_id, s.outcome::text, coalesce(mismatch ->> 'check', 'other') AS check,
  mismatch ->> 'expected_key' AS expected_key, coalesce(mismatch ->> 'actual_key', '') AS actual_key,
  s.exchange ->> 'likeness' AS likeness, s.exchange ->> 'lastTool' AS "lastTool",
  s.exchange ->> 'error' IS NOT NULL AS "hasError"`;

/** What failed or is Unable to Verify, without its text. */
export function listFailures(tx: Tx, revisionIds: readonly string[]): Promise<FailureRow[]> {
  return tx.$queryRaw`
    SELECT ${KEYS} FROM results s, ${MISMATCH}
    WHERE s.revision_id = ANY (${revisionIds}::uuid[]) AND s.is_worst
      AND s.outcome IN ('failed', 'unverifiable')`;
}

/** The same of some scenarios, and their passes too. */
export function listJudgedResults(
  tx: Tx,
  revisionIds: readonly string[],
  scenarioIds: readonly string[],
): Promise<(FailureRow | (Keys & { outcome: 'passed' }))[]> {
  return tx.$queryRaw`
    SELECT ${KEYS} FROM results s, ${MISMATCH}
    WHERE s.revision_id = ANY (${revisionIds}::uuid[]) AND s.is_worst
      AND s.scenario_id = ANY (${scenarioIds}::text[])
      AND s.outcome IN ('failed', 'unverifiable', 'passed')`;
}

/** In the order asked for. A title can be megabytes long, so it is cut in SQL. */
export function readExamples(
  tx: Tx,
  keys: readonly ScenarioKey[],
): Promise<(ExampleTrial & ScenarioKey)[]> {
  return tx.$queryRaw`
    SELECT s.revision_id, s.scenario_id, v.run_id, v.number AS revision, s.trial,
           left(s.title, 400) AS title, mismatch, s.exchange
    FROM unnest(${keys.map((key) => key.revision_id)}::uuid[],
                ${keys.map((key) => key.scenario_id)}::text[])
      WITH ORDINALITY asked (revision_id, scenario_id, place)
    JOIN results s USING (revision_id, scenario_id)
    JOIN run_revisions v ON v.id = s.revision_id, ${MISMATCH}
    WHERE s.is_worst AND s.outcome IN ('failed', 'unverifiable') ORDER BY place`;
}
