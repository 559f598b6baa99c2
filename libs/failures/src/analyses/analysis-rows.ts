import { forgetModelCalls } from '#models';
import type { Rows, Tx } from '#platform';
import { Analysis, toCredits } from '#protocol';

export const ANALYSE_FAILURES = 'failures.analyse';

/** By revision and group, as `revision/group`. */
export async function loadAnalyses(
  tx: Tx,
  revisionIds: readonly string[],
): Promise<Map<string, Analysis>> {
  const rows = await tx.failureAnalysis.findMany({
    where: { revisionId: { in: [...revisionIds] } },
  });
  return new Map(rows.map((row) => [`${row.revisionId}/${row.groupId}`, present(row)]));
}

/**
 * Call it once the revisions are deleted or pending again, so that no request can add a row
 * afterwards. A worker that is still asking the model finds its row gone, and keeps no reply.
 */
export async function eraseAnalyses(
  tx: Tx,
  projectId: string,
  revisionIds: string[],
): Promise<void> {
  const { count } = await tx.failureAnalysis.deleteMany({
    where: { revisionId: { in: revisionIds } },
  });
  if (count > 0) await forgetModelCalls(tx, projectId);
}

function present(row: Rows.FailureAnalysis): Analysis {
  return Analysis.parse({ ...row, credits: toCredits(Number(row.spent)) });
}
