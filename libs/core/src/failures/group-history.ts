import type { FailureStart, Outcome } from '#protocol';
import { type Cluster, type Failure, hasSameCause } from './group-failures.js';

/** This many of a group's scenarios are followed back through earlier runs. */
const MAX_FOLLOWED = 5;

export interface TracedRun extends Pick<FailureStart, 'run_id' | 'local_id'> {
  commit: string | null;
}

export interface EarlierRun extends TracedRun {
  /** Each followed scenario that passed in it, as null, or that did not. */
  results: ReadonlyMap<string, Failure | null>;
}

export function listFollowed<F extends Failure>({ members }: Cluster<F>): F[] {
  return members.slice(0, MAX_FOLLOWED);
}

export function countNew({ members }: Cluster, baseline: ReadonlyMap<string, Outcome>): number {
  return members.filter(({ scenario_id: id, outcome }) => baseline.get(id) !== outcome).length;
}

/**
 * Walks back until a run tried the group's scenarios and none failed for its reason. `earlier` is
 * newest first, and `hasMore` says that it is not the whole history.
 */
export function findStart(
  cluster: Cluster,
  own: TracedRun,
  earlier: readonly EarlierRun[],
  hasMore: boolean,
): FailureStart | null {
  let first = own;
  let isBroken = false;
  for (const run of earlier) {
    const tried = listFollowed(cluster).filter(({ scenario_id: id }) => run.results.has(id));
    if (tried.length === 0) continue;
    isBroken = !tried.some((member) => {
      const before = run.results.get(member.scenario_id);
      return before ? hasSameCause(cluster, member, before) : false;
    });
    if (isBroken) break;
    first = run;
  }
  const { commit, run_id, local_id } = first;
  return commit === null ? null : { commit, run_id, local_id, or_earlier: hasMore && !isBroken };
}
