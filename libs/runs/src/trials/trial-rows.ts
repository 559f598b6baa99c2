import { type AssessedTrial, findAssessment, isEvidence, isText, type Settled } from '#core';
import type { ReadTrial } from '#formats';
import { Prisma, type Tx } from '#platform';
import { groupBy, mustGet, sumBy } from '#protocol';
import { sha256 } from '#protocol/node';
import { AGENTS, type StoredFile } from '#sync';

/** Another value would part every stored judgement from its evidence. */
const DIGEST_FORMAT = 'rookery/evidence-v1';

/** Every trial with its run, for the queries of later features. */
export const TRIALS = Prisma.sql`(
  SELECT r.project_id, r.id AS run_id, r.local_id AS run_local_id, r.agent_id,
         (SELECT local_id FROM ${AGENTS} a WHERE id = r.agent_id) AS agent,
         r.latest_id = v.id AS is_latest, v.number AS revision, t.revision_id, t.scenario_id,
         t.trial, t.is_worst, t.title, t.evidence_digest, t.questions, t.prompt_bytes,
         t.outcome AS settled_outcome, t.uploaded_outcome, t.uploaded_compromised,
         t.body AS verdict,
         (SELECT count(*)::int FROM results
          WHERE revision_id = t.revision_id AND scenario_id = t.scenario_id) AS trial_count
  FROM results t JOIN run_revisions v ON v.id = t.revision_id JOIN runs r ON r.id = v.run_id
)`;

/** `stored` has the run's files by path, purged ones too. */
export function toTrialRow(
  { trial: read, uploaded, settled }: ReadTrial,
  stored: ReadonlyMap<string, StoredFile>,
): { scenario_id: string; trial: number; evidence_digest: string } & Record<string, unknown> {
  // What is left out here is stored in the assessment.
  const {
    criteria: _criteria,
    awaitsJudge: _awaitsJudge,
    copiesChecks: _copiesChecks,
    checks: _checks,
    refutedCheck: _refutedCheck,
    definitionBytes,
    ...trial
  } = read;
  const own = trial.files.filter(isEvidence);
  const evidence = own.flatMap(({ path, record }) => (record ? [] : mustGet(stored, path)));
  const contents = [
    ...evidence.map(({ path, chunks }) => [path, chunks]),
    ...own.flatMap(({ record }) => record?.digest ?? []),
  ];
  // Trials may share their files, so the number counts too. The first has none, as it always had.
  const number = trial.trial === 1 ? [] : [trial.trial];
  const identity = [DIGEST_FORMAT, trial.scenario_id, trial.definition_digest, contents, ...number];
  return {
    ...trial,
    ...toSettledColumns(settled),
    is_worst: trial.trial === 1,
    rewritten: false,
    uploaded_outcome: findAssessment([uploaded], 'uploaded')?.outcome,
    uploaded_compromised: uploaded.compromised,
    assessments: [uploaded],
    evidence_digest: sha256(JSON.stringify(identity)),
    prompt_bytes: definitionBytes + sumBy(evidence.filter(isText), ({ size }) => size),
  };
}

export function toSettledColumns({
  outcome,
  compromised,
  by,
  detail,
  isDisputed,
}: Settled): object {
  return { outcome, compromised, settled_by: by, detail, disputed: isDisputed };
}

/** In the order of their scenarios' ids. A title can be megabytes long, so it is cut in SQL. */
export function listAssessedTrials(
  tx: Tx,
  revisionId: string,
  scenarioIds?: readonly string[],
): Promise<AssessedTrial[]> {
  const only = scenarioIds
    ? Prisma.sql`AND scenario_id = ANY (${scenarioIds}::text[])`
    : Prisma.empty;
  return tx.$queryRaw`
    SELECT scenario_id, trial, left(title, 400) AS title, definition_digest, latency_ms, assessments,
           carried
    FROM results WHERE revision_id = ${revisionId}::uuid ${only}
    ORDER BY scenario_id COLLATE "C", trial`;
}

/** The paths of each scenario's verdicts. */
export async function listVerdictPaths(tx: Tx, revisionId: string): Promise<Map<string, string[]>> {
  const rows = await tx.$queryRaw<{ scenario_id: string; path: string }[]>`
    SELECT scenario_id, file ->> 'path' AS path FROM results, jsonb_array_elements(files) file
    WHERE revision_id = ${revisionId}::uuid AND file ->> 'role' = 'verdict' ORDER BY trial`;
  const byScenario = groupBy(rows, (row) => row.scenario_id);
  return new Map(Array.from(byScenario, ([id, all]) => [id, all.map(({ path }) => path)]));
}
