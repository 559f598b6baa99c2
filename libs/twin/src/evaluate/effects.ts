import { stringifyExact } from '#protocol';
import { type Operation, operationOf } from '../formats/events.js';
import type { Fields } from '../formats/json.js';
import { indexRecords, type Place, recordKey } from '../formats/state.js';
import { RecordIndex } from './record-index.js';
import type { Timeline } from './timeline.js';

/** A committed write, or a request that committed nothing. */
export interface Effect {
  seq: number;
  operation: Operation | null;
  recordId: string | null;
  payload: Fields | null;
  /** The record that it was aimed at, as it was and as it became. */
  records: Fields[];
  isCommitted: boolean;
}

/** Leaves out the effects that a filter can neither match nor leave undecided. */
export class EffectIndex {
  /** A row is an effect. Each index has one of the places where a filter's value may be. */
  private readonly indexes: RecordIndex[];

  constructor(private readonly effects: readonly Effect[]) {
    const indexOf = (pick: (effect: Effect) => Fields | null | undefined): RecordIndex =>
      new RecordIndex(effects.map((effect) => pick(effect) ?? {}));
    this.indexes = [
      indexOf(({ payload }) => payload),
      indexOf(({ recordId }) => ({ id: recordId })),
      indexOf(({ records }) => records[0]),
      indexOf(({ records }) => records[1]),
    ];
  }

  near(where: Fields = {}): readonly Effect[] {
    const [first] = Object.entries(where);
    if (!first) return this.effects;
    const [name, wanted] = first;
    const rows = new Set(
      this.indexes.flatMap((index) =>
        [wanted, asSent(wanted)].flatMap((value) => index.column(name).rowsNear(value)),
      ),
    );
    return this.effects.filter(({ payload }, row) => payload === null || rows.has(row));
  }
}

/** Forms and URLs carry numbers and booleans as text. */
export function asSent(value: unknown): string {
  return typeof value === 'string' ? value : stringifyExact(value);
}

/** An attempt counts: that a fault or a typo stopped it here says nothing for production. */
export function listEffects(
  place: Place,
  initial: readonly Fields[],
  timeline: Timeline,
): Effect[] {
  const exchanges = timeline.exchangesAt(place);
  const payloads = new Map(exchanges.map(({ request }) => [request.seq, request.payload]));
  const isHere = ({ service, path }: Place): boolean =>
    service === place.service && path === place.path;
  const committed = timeline.writesAt(place).map((write) => ({
    seq: write.seq,
    operation: operationOf(write),
    recordId: write.record_id,
    payload: payloads.get(write.request) ?? null,
    records: [write.before, write.after].filter((record) => record !== null),
    isCommitted: true,
  }));
  const attempted = exchanges
    .filter(({ writes, response }) => !response?.replayed && !writes.some(isHere))
    .map(({ request: { seq, operation, record_id: recordId, payload } }) => ({
      seq,
      operation,
      recordId,
      payload,
      records: [],
      isCommitted: false,
    }));
  const effects = [...committed, ...attempted].sort((a, b) => a.seq - b.seq);
  return withTargets(effects, initial);
}

/** Gives each request that wrote nothing the record that it addressed, as that last stood. */
function withTargets(effects: readonly Effect[], initial: readonly Fields[]): Effect[] {
  const seeded = indexRecords(initial);
  const written = new Map<string, Fields | undefined>();
  return effects.map((effect) => {
    const { recordId, records } = effect;
    if (recordId === null) return effect;
    if (effect.isCommitted) {
      written.set(recordId, records.at(-1));
      return effect;
    }
    const target = written.get(recordId) ?? seeded.get(recordKey(recordId))?.record;
    return target ? { ...effect, records: [target] } : effect;
  });
}
