import type { ReceiptCheck } from '#protocol';
import type { WriteEvent } from '../formats/events.js';
import { toPointer } from '../formats/json.js';
import { idOf, type Place, type RecordChange, tallyChanges } from '../formats/state.js';
import type { Assertion, Target } from '../formats/world.js';
import type { Collection } from './collection.js';
import { describeWhere, matcherOf } from './where.js';

export type CheckOutcome = Omit<ReceiptCheck, 'id' | 'kind' | 'service' | 'path'>;

export const MAX_REFERENCES = 50;

export function pointerTo(moment: 'initial' | 'final', place: Place, ...index: number[]): string {
  return toPointer('state', moment, place.service, place.path, ...index);
}

export function checkAssertion(check: Assertion, collection: Collection): CheckOutcome {
  const indexes = collection.final.select(check.where, matcherOf);
  const telling = collection.writesTouching(check.where, matcherOf);
  return {
    status: indexes.length === check.count ? 'passed' : 'failed',
    summary: `Expected ${check.count} in ${check.service} ${check.path}${describeWhere(check.where)}; found ${indexes.length}.`,
    expected: { count: check.count },
    observed: { count: indexes.length },
    pointers:
      indexes.length === 0
        ? [pointerTo('final', check)]
        : indexes.slice(0, MAX_REFERENCES).map((index) => pointerTo('final', check, index)),
    // When nothing matches, what was written instead is the evidence.
    events: toReferences(telling.length > 0 ? telling : collection.writes),
  };
}

/** `broken` are the changes to records that the check protects. */
export function checkPreservedState(
  check: Target,
  broken: readonly RecordChange[],
  writes: readonly WriteEvent[],
): CheckOutcome {
  const observed = tallyChanges(broken);
  const ids = new Set(broken.map(({ before, after }) => idOf((before ?? after)?.record ?? {})));
  const pointers = broken
    .slice(0, MAX_REFERENCES)
    .flatMap(({ before, after }) => [
      ...(before ? [pointerTo('initial', check, before.index)] : []),
      ...(after ? [pointerTo('final', check, after.index)] : []),
    ]);
  const isKept = broken.length === 0;
  const found = isKept
    ? 'nothing changed'
    : `${observed.changed} changed, ${observed.added} added, ${observed.removed} removed`;
  return {
    status: isKept ? 'passed' : 'failed',
    summary: `Expected no change to ${check.service} ${check.path}${describeWhere(check.where)}; ${found}.`,
    expected: { changed: 0, added: 0, removed: 0 },
    observed,
    pointers: isKept ? [pointerTo('initial', check), pointerTo('final', check)] : pointers,
    events: toReferences(writes.filter((write) => ids.has(write.record_id))),
  };
}

function toReferences(writes: readonly WriteEvent[]): number[] {
  return writes.slice(0, MAX_REFERENCES).map(({ seq }) => seq);
}
