// Groups failures by cause. It sees only short keys, so a large run costs little.
import { type FailureGroup, groupBy, type Mismatch } from '#protocol';
import type { StoredExchange } from './exchange.js';
import { toShortKey } from './likeness.js';
import { isSpecificCheck } from './mismatch.js';

/** Fewer failures than this, each with a reply of its own, are best read one by one. */
const MIN_POOLED = 6;
/** The same wrong call or forbidden string is one cause, however few show it. */
const DEEDS = ['calls', 'forbidden'];

/** A scenario's worst trial, which failed or is Unable to Verify. */
export interface Failure
  extends
    Pick<FailureGroup, 'agent' | 'profile' | 'outcome'>,
    Pick<Mismatch, 'check' | 'expected_key' | 'actual_key'>,
    Pick<StoredExchange, 'likeness' | 'lastTool'> {
  scenario_id: string;
  /** The agent ended with an error, so `likeness` is of that. */
  hasError: boolean;
}

export interface Cluster<F extends Failure = Failure> {
  id: string;
  /** Whether its members ended alike, or only missed the same thing. */
  isAlike: boolean;
  /** In the order of their ids. */
  members: F[];
  example: F;
}

/**
 * Failures of one kind of check with alike replies or errors are a group. Those left alone are then
 * pooled by what they missed, since a model seldom words two replies alike.
 */
export function groupFailures<F extends Failure>(failures: readonly F[]): Cluster<F>[] {
  const clusters: Cluster<F>[] = [];
  const add = (key: string, members: F[], isAlike: boolean): void => {
    const [example] = members.sort((a, b) => compareText(a.scenario_id, b.scenario_id));
    if (example) clusters.push({ id: toShortKey(key), isAlike, members, example });
  };

  const alone: F[] = [];
  for (const [key, members] of groupBy(failures, endingOf)) {
    if (members.length > 1) add(key, members, true);
    else alone.push(...members);
  }
  for (const [missed, members] of groupBy(alone, missOf)) {
    if (members.length > 1 && members.every(({ check }) => DEEDS.includes(check))) {
      add(missed, members, false);
    } else if (members.length >= MIN_POOLED) {
      const byTool = groupBy(members, ({ lastTool }) => lastTool);
      for (const [tool, some] of byTool) add(JSON.stringify([missed, tool]), some, false);
    } else {
      for (const one of members) add(endingOf(one), [one], true);
    }
  }
  return clusters.sort(
    (a, b) =>
      compareText(a.example.outcome, b.example.outcome) ||
      b.members.length - a.members.length ||
      compareText(a.example.scenario_id, b.example.scenario_id) ||
      compareText(a.id, b.id),
  );
}

/** Whether an earlier result of a group's member failed for the reason that it does now. */
export function hasSameCause(cluster: Cluster, member: Failure, earlier: Failure): boolean {
  const keyOf = cluster.isAlike && cluster.members.length > 1 ? endingOf : missOf;
  return keyOf(member) === keyOf(earlier);
}

function endingOf(failure: Failure): string {
  const { outcome, check, hasError, likeness, actual_key: found } = failure;
  // What leaves a trial undecided is its error or its reason, however the agent worded its reply.
  if (outcome === 'unverifiable') {
    return hasError ? toKey({ ...failure, check: 'error' }, likeness) : toKey(failure, found, null);
  }
  return toKey(failure, likeness ?? found, isSpecificCheck(check) ? found : null);
}

function missOf(failure: Failure): string {
  const { check, expected_key: wanted, actual_key: found } = failure;
  return toKey(failure, isSpecificCheck(check) ? found : (wanted ?? found));
}

function toKey({ agent, profile, outcome, check }: Failure, ...rest: (string | null)[]): string {
  return JSON.stringify([agent, profile, outcome, check, ...rest]);
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
