// The caller has called `lockForErasing`, and has stored the purge.
import { eraseAnalyses } from '#failures';
import { unpinBaselines, unquoteDecisions } from '#gates';
import { stopJudging, unquoteJudgements } from '#judging';
import type { Tx } from '#platform';
import { forgetReceipts } from '#receipts';
import { forgetHeaders, holdVerifications, listRunRevisions, verifyRunsAgain } from '#runs';
import { indexTreeAgain, type ProjectScope, recordErasures, type TreeReader } from '#sync';
import type { Affected } from './find-affected.js';

/** Rows that were read from the file are derived again without it, or lose their text. */
export async function purgeDerived(
  tx: Tx,
  reader: TreeReader,
  project: ProjectScope,
  { revisions, receiptIds, agentTrees, names, summary }: Affected,
): Promise<void> {
  await recordErasures(tx, project, 'purged', names);
  for (const tree of agentTrees) {
    await indexTreeAgain(tx, reader, tree, await reader.listFiles(project, tree));
  }
  await forgetReceipts(tx, receiptIds);

  const ids = revisions.map(({ id }) => id);
  await holdVerifications(tx, ids);
  await stopJudging(tx, project, ids);
  await unquoteJudgements(tx, project, ids, { spareShared: false });
  await unquoteDecisions(tx, [...revisions.map(({ runId }) => runId), ...receiptIds]);
  // A baseline that lacks files would hide regressions.
  const baselines = await listRunRevisions(tx, project, { runIds: summary.baselines });
  await unpinBaselines(
    tx,
    baselines.map(({ id }) => id),
  );
  await forgetHeaders(
    tx,
    revisions.filter(({ losesHeader }) => losesHeader).map(({ id }) => id),
  );
  await verifyRunsAgain(tx, project.orgId, ids);
  await eraseAnalyses(tx, project.id, ids);
}
