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

/** Of the assessment that settled the trial. `OFFSET 0` has Postgres look for it only once. */
const MISMATCH = sql`LATERAL (
  SELECT (SELECT a -> 'mismatch' FROM jsonb_array_elements(t.assessments) a
          WHERE a ->> 'by' = t.settled_by LIMIT 1) AS mismatch OFFSET 0
) m`;

const KEYS = sql`
  t.revision_id, t.scenario_id, t.outcome::text, coalesce(mismatch ->> 'check', 'other') AS check,
  mismatch ->> 'expectedKey' AS "expectedKey", coalesce(mismatch ->> 'actualKey', '') AS "actualKey",
  t.exchange ->> 'likeness' AS likeness, t.exchange ->> 'lastTool' AS "lastTool"`;

/** What failed or is Unable to Verify, without its text. */
export function listFailures(tx: Tx, revisionIds: readonly string[]): Promise<FailureRow[]> {
  return tx.$queryRaw`
    SELECT ${KEYS} FROM results t, ${MISMATCH}
    WHERE t.revision_id = ANY (${revisionIds}::uuid[]) AND t.is_worst
      AND t.outcome IN ('failed', 'unverifiable')`;
}

/** The same of some scenarios, and their passes too. */
export function listJudgedResults(
  tx: Tx,
  revisionIds: readonly string[],
  scenarioIds: readonly string[],
): Promise<(FailureRow | (Keys & { outcome: 'passed' }))[]> {
  return tx.$queryRaw`
    SELECT ${KEYS} FROM results t, ${MISMATCH}
    WHERE t.revision_id = ANY (${revisionIds}::uuid[]) AND t.is_worst
      AND t.scenario_id = ANY (${scenarioIds}::text[])
      AND t.outcome IN ('failed', 'unverifiable', 'passed')`;
}

/** A title can be megabytes long, so it is cut in SQL. */
export function readExamples(
  tx: Tx,
  keys: readonly ScenarioKey[],
): Promise<(ExampleTrial & ScenarioKey)[]> {
  return tx.$queryRaw`
    SELECT t.revision_id, t.scenario_id, v.run_id, v.number AS revision, t.trial,
           left(t.title, 400) AS title, mismatch, t.exchange
    FROM unnest(${keys.map((key) => key.revision_id)}::uuid[],
                ${keys.map((key) => key.scenario_id)}::text[]) asked (revision_id, scenario_id)
    JOIN results t USING (revision_id, scenario_id)
    JOIN run_revisions v ON v.id = t.revision_id, ${MISMATCH}
    WHERE t.is_worst AND t.outcome IN ('failed', 'unverifiable')`;
}
