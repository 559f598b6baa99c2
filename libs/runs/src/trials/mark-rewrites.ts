import { findCleared, pickWorstTrials } from '#core';
import type { Rows, Tx } from '#platform';
import type { Result } from '#protocol';

type Uploaded = Pick<Result, 'scenario_id' | 'trial' | 'outcome' | 'compromised'>;

/**
 * Marks each result that an earlier upload under the same local id failed, so that its numbers can
 * say so. Uploads are verified in any order, so all of them are looked at again.
 */
export async function markRewrites(
  tx: Tx,
  runs: readonly Pick<Rows.Run, 'agentId' | 'localId'>[],
): Promise<void> {
  const namesakes = await tx.$queryRaw<{ ids: string[] }[]>`
    SELECT DISTINCT ids
    FROM unnest(${runs.map((run) => run.agentId)}::uuid[], ${runs.map((run) => run.localId)}::text[])
         run (agent_id, local_id),
         LATERAL (SELECT array_agg(v.id::text ORDER BY v.created_at, v.number) AS ids
                  FROM runs r, LATERAL (SELECT * FROM run_revisions WHERE run_id = r.id OFFSET 0) v
                  WHERE r.agent_id = run.agent_id AND r.local_id = run.local_id
                    AND v.verification <> 'pending') versions
    WHERE cardinality(ids) > 1`;
  for (const { ids } of namesakes) await markVersions(tx, ids);
}

async function markVersions(tx: Tx, revisionIds: readonly string[]): Promise<void> {
  const failures: Uploaded[] = [];
  for (const id of revisionIds) {
    const scenarios = pickWorstTrials(await listUploaded(tx, id));
    const byId = new Map(scenarios.map((one) => [one.scenario_id, one]));
    const cleared = failures.filter((before) => findCleared(before, byId.get(before.scenario_id)));
    const ids = [...new Set(cleared.map((one) => one.scenario_id))];
    await tx.$executeRaw`
      UPDATE results SET rewritten = NOT rewritten
      WHERE revision_id = ${id}::uuid AND rewritten <> (scenario_id = ANY (${ids}::text[]))`;
    await tx.runRevision.updateMany({ where: { id }, data: { rewritten: ids.length } });
    failures.push(...scenarios.filter(({ outcome }) => outcome === 'failed'));
  }
}

function listUploaded(tx: Tx, revisionId: string): Promise<Uploaded[]> {
  return tx.$queryRaw`
    SELECT scenario_id, trial, uploaded_outcome::text AS outcome, uploaded_compromised AS compromised
    FROM results WHERE revision_id = ${revisionId}::uuid`;
}
