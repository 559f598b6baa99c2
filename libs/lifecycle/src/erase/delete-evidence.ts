// The caller of each has called `lockForErasing`. Bytes stay until a collection finds them unused.
import { eraseAnalyses } from '#failures';
import { unquoteDecisions } from '#gates';
import { stopJudging, unquoteJudgements } from '#judging';
import type { Tx } from '#platform';
import type { Tombstone } from '#protocol';
import { deleteReceiptRows, RECEIPTS } from '#receipts';
import {
  deleteRunRows,
  holdVerifications,
  listRunRevisions,
  REVISIONS,
  type RunFilter,
} from '#runs';
import { deleteAgentRows, deleteTrees, type ProjectScope, recordDeletions } from '#sync';

/** Returns how many there were. */
export async function deleteRuns(
  tx: Tx,
  project: ProjectScope,
  which: RunFilter,
  cause: Tombstone['cause'],
): Promise<number> {
  const revisions = await listRunRevisions(tx, project, which);
  if (revisions.length === 0) return 0;
  const revisionIds = revisions.map(({ id }) => id);
  await holdVerifications(tx, revisionIds);

  await stopJudging(tx, project, revisionIds);
  await unquoteJudgements(tx, project, revisionIds, { spareShared: true });
  await unquoteDecisions(
    tx,
    revisions.map(({ runId }) => runId),
  );
  const deleted = revisions.map((revision) => ({ ...revision, id: revision.runId }));
  await recordDeletions(tx, project, cause, deleted);
  const runs = await deleteRunRows(tx, project, which);
  await eraseAnalyses(tx, project.id, revisionIds);
  await deleteUnusedTrees(tx, revisions);
  return runs;
}

export async function expireReceipts(tx: Tx, project: ProjectScope, ids: string[]): Promise<void> {
  const receipts = await deleteReceiptRows(tx, project.id, ids);
  await unquoteDecisions(tx, ids);
  const deleted = receipts.map(({ id, localId, treeDigest: digest }) => ({
    id,
    agent: null,
    localId,
    created: null,
    digest,
  }));
  await recordDeletions(tx, project, 'expired', deleted);
  await deleteUnusedTrees(tx, receipts);
}

/** Returns how many runs it had. */
export async function deleteAgent(tx: Tx, project: ProjectScope, agentId: string): Promise<number> {
  const runs = await deleteRuns(tx, project, { agentId }, 'deleted');
  await deleteUnusedTrees(tx, await deleteAgentRows(tx, agentId));
  return runs;
}

/** The same content is one tree, whatever it was uploaded as. */
async function deleteUnusedTrees(tx: Tx, users: readonly { treeId: string }[]): Promise<void> {
  const unused = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM unnest(${users.map(({ treeId }) => treeId)}::uuid[]) t (id)
    WHERE NOT EXISTS (SELECT FROM ${REVISIONS} v WHERE tree_id = t.id)
      AND NOT EXISTS (SELECT FROM ${RECEIPTS} r WHERE tree_id = t.id)`;
  await deleteTrees(
    tx,
    unused.map(({ id }) => id),
  );
}
