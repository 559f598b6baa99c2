import { type RunLookedUp, type TestedCode, type TreeRef, zip } from '#protocol';
import type { HostedProject } from '../server/hosted-project.js';
import type { LocalRun } from '../workspace/local-runs.js';
import type { LocalTree } from '../workspace/local-tree.js';
import type { SyncMemory } from '../workspace/sync-memory.js';

export interface ScannedRun extends LocalRun {
  tree: LocalTree;
  /** The code that it tested. Default: the checkout that it is sent from. */
  tested?: TestedCode | null;
}

/** A run with the digest of its files. */
export type HashedRun = LocalRun & { tree: { ref: Pick<TreeRef, 'digest'> } };

/** How each run stands to what the server has. */
export async function lookUpRuns<Run extends HashedRun>(
  project: HostedProject,
  memory: SyncMemory,
  runs: readonly Run[],
): Promise<(Run & { onServer: RunLookedUp })[]> {
  const answers = await project.lookUpRuns(
    runs.map(({ agent, header, tree, path }) => ({
      agent,
      local_id: header.localId,
      created: header.created,
      digest: memory.sentDigest(tree.ref.digest),
      base: memory.data.runs[path] ?? null,
    })),
  );
  return zip(runs, answers).map(([run, onServer]) => ({ ...run, onServer }));
}
