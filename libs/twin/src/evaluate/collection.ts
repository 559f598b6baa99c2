import type { WriteEvent } from '../formats/events.js';
import type { Fields } from '../formats/json.js';
import type { Evidence } from '../formats/receipt.js';
import { diffRecords, type Place, type RecordChange, recordsAt } from '../formats/state.js';
import { EffectIndex, listEffects } from './effects.js';
import { RecordIndex } from './record-index.js';
import type { Timeline } from './timeline.js';
import type { MatcherFor } from './where.js';

/** What the evidence shows of one collection. Each part is worked out once, for all its checks. */
export interface Collection {
  initial: RecordIndex;
  final: RecordIndex;
  writes: readonly WriteEvent[];
  /** The writes whose record matches before or after. */
  writesTouching: Search<WriteEvent>;
  /** Likewise, of the differences between the initial and the final state. */
  changesTouching: Search<RecordChange>;
  effects: () => EffectIndex;
  /** Every record that it ever held. */
  held: () => RecordIndex;
  /** The same, and then every payload that was sent to it. */
  heldOrSent: () => RecordIndex;
}

type Search<T> = (where: Fields | undefined, matcherFor: MatcherFor) => T[];

export function openCollection(
  place: Place,
  state: Evidence['state'],
  timeline: Timeline,
): Collection {
  const [initial, final] = [recordsAt(state.initial, place), recordsAt(state.final, place)];
  const writes = timeline.writesAt(place);
  const held = once(
    () => new RecordIndex([...initial, ...writes.flatMap(({ after }) => (after ? [after] : []))]),
  );
  return {
    initial: new RecordIndex(initial),
    final: new RecordIndex(final),
    writes,
    writesTouching: searchBySides(
      () => writes,
      ({ before, after }) => [before, after],
    ),
    changesTouching: searchBySides(
      () => diffRecords(initial, final),
      ({ before, after }) => [before?.record, after?.record],
    ),
    effects: once(() => new EffectIndex(listEffects(place, initial, timeline))),
    held,
    heldOrSent: once(() => new RecordIndex([...held().records, ...listPayloads(place, timeline)])),
  };
}

function searchBySides<T>(
  list: () => readonly T[],
  sidesOf: (item: T) => (Fields | null | undefined)[],
): Search<T> {
  const prepare = once(() => {
    const sides = list().flatMap((item) =>
      sidesOf(item).flatMap((record) => (record ? { item, record } : [])),
    );
    return { sides, index: new RecordIndex(sides.map(({ record }) => record)) };
  });
  return (where, matcherFor) => {
    const { sides, index } = prepare();
    return [...new Set(index.select(where, matcherFor).flatMap((row) => sides[row]?.item ?? []))];
  };
}

/** A read without a query says nothing about fields. */
function listPayloads(place: Place, timeline: Timeline): Fields[] {
  return timeline
    .exchangesAt(place)
    .flatMap(({ request: { payload, operation } }) =>
      payload && (operation !== 'read' || Object.keys(payload).length > 0) ? [payload] : [],
    );
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
