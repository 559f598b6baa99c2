// When evidence is erased, its judgements lose the text that they quote but keep their outcomes.
// Otherwise the same evidence could be uploaded again under another run's id, and pass.
import { forgetModelCalls } from '#models';
import type { Tx } from '#platform';
import { TRIALS } from '#runs';
import type { ProjectScope } from '#sync';
import { lockJudging } from '../judging-lock.js';

const BLANK_CRITERION = JSON.stringify({
  statement: '',
  explanation: 'The text was erased with the evidence.',
  citations: [],
  model_call_id: null,
});

/** A worker that is still asking a model finds its task gone, and stores no reply. */
export async function stopJudging(
  tx: Tx,
  project: ProjectScope,
  revisionIds: readonly string[],
): Promise<void> {
  await lockJudging(tx, project.orgId);
  await tx.$executeRaw`
    DELETE FROM judge_jobs WHERE revision_id = ANY (${revisionIds}::uuid[]) AND finished_at IS NULL`;
}

/** With `spareShared`, evidence that another revision has too keeps its text. */
export async function unquoteJudgements(
  tx: Tx,
  project: ProjectScope,
  revisionIds: readonly string[],
  { spareShared }: { spareShared: boolean },
): Promise<void> {
  const changed = await tx.$executeRaw`
    UPDATE judgements j SET criteria = (
      SELECT coalesce(jsonb_agg(criterion || ${BLANK_CRITERION}::jsonb ORDER BY place), '[]')
      FROM jsonb_array_elements(j.criteria) WITH ORDINALITY AS criteria (criterion, place))
    WHERE project_id = ${project.id}::uuid
      AND digest IN (SELECT evidence_digest FROM ${TRIALS} t WHERE revision_id = ANY (${revisionIds}::uuid[]))
      AND NOT (${spareShared}::boolean AND EXISTS (
        SELECT FROM ${TRIALS} e
        WHERE e.project_id = j.project_id AND e.evidence_digest = j.digest
          AND e.revision_id <> ALL (${revisionIds}::uuid[])))`;
  if (changed > 0) await forgetModelCalls(tx, project.id);
}

/** Those of the runs that a person has reviewed. */
export async function listReviewedRuns(tx: Tx, runIds: readonly string[]): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT run_id AS id FROM reviews WHERE run_id = ANY (${runIds}::uuid[])`;
  return rows.map(({ id }) => id);
}
