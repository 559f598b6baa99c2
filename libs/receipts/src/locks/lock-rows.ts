import { lock, type Tx } from '#platform';
import { scenarioName } from '#twin';

export interface StoredLock {
  id: string;
  name: string;
  text: string;
}

/** Grading, reviewing and changing a lock take turns, so that no grade outlives its lock. */
export function holdLocks(tx: Tx, projectId: string): Promise<void> {
  return lock(tx, `locked-specs:${projectId}`);
}

export async function locksAnySpec(tx: Tx, projectId: string): Promise<boolean> {
  return (await tx.lockedSpec.findFirst({ where: { projectId }, select: { id: true } })) !== null;
}

/** The locks among which `chooseLock` looks. A receipt that could not be read names neither. */
export async function listLocksFor(
  tx: Tx,
  projectId: string,
  { scenario, world }: { scenario?: string; world?: string },
): Promise<StoredLock[]> {
  if (scenario === undefined) return [];
  return tx.lockedSpec.findMany({
    where: { projectId, OR: [{ name: scenarioName(scenario) }, { world }] },
    select: { id: true, name: true, text: true },
    orderBy: { name: 'asc' },
  });
}
