import { z } from 'zod';
import { Fields, listOf, own } from './json.js';
import { isNumber, isSame, toShortest } from './values.js';
import { collectionsOf, type World } from './world.js';

const MAX_RECORDS = 100_000;

export const State = z
  .record(z.string(), z.record(z.string(), listOf(Fields, MAX_RECORDS)))
  .describe('Records by service, then by collection path');
export type State = z.infer<typeof State>;

export interface Place {
  service: string;
  path: string;
}

export interface Indexed {
  index: number;
  record: Fields;
}

/** A side is null when the record is only on the other. */
export interface RecordChange {
  before: Indexed | null;
  after: Indexed | null;
}

export function idOf({ id }: Fields): string | null {
  if (isNumber(id)) return String(toShortest(id));
  return typeof id === 'string' ? id : null;
}

export function keyOf({ service, path }: Place): string {
  return JSON.stringify([service, path]);
}

export function recordsAt(state: State, { service, path }: Place): Fields[] {
  return own(own(state, service) ?? {}, path) ?? [];
}

/** Every collection that any of the states has. */
export function placesOf(...states: State[]): Place[] {
  const places = states.flatMap((state) =>
    Object.entries(state).flatMap(([service, collections]) =>
      Object.keys(collections).map((path) => ({ service, path })),
    ),
  );
  return [...new Map(places.map((place) => [keyOf(place), place])).values()];
}

export function baselineOf(world: World): State {
  return Object.fromEntries(
    world.services.map((service) => [
      service.name,
      Object.fromEntries(collectionsOf(service).map(({ path, seed }) => [path, seed])),
    ]),
  );
}

/** By id. Records with none, or with one that is taken, are told apart by their order. */
export function indexRecords(records: readonly Fields[]): Map<string, Indexed> {
  const indexed = new Map<string, Indexed>();
  let unnamed = 0;
  for (const [index, record] of records.entries()) {
    const id = idOf(record);
    const key = id === null || indexed.has(recordKey(id)) ? `#${unnamed++}` : recordKey(id);
    indexed.set(key, { index, record });
  }
  return indexed;
}

export function recordKey(id: string): string {
  return `=${id}`;
}

export function diffRecords(before: readonly Fields[], after: readonly Fields[]): RecordChange[] {
  const isInOrder = before.every((record, index) => {
    const other = after[index];
    return other !== undefined && idOf(record) === idOf(other);
  });
  return isInOrder ? diffByPosition(before, after) : diffById(before, after);
}

/** Unless a record was deleted, each is where it was, and no index is needed to find it. */
function diffByPosition(before: readonly Fields[], after: readonly Fields[]): RecordChange[] {
  const changes: RecordChange[] = [];
  after.forEach((record, index) => {
    const earlier = before[index];
    if (isSame(earlier, record)) return;
    changes.push({ before: earlier ? { index, record: earlier } : null, after: { index, record } });
  });
  return changes;
}

export function diffById(before: readonly Fields[], after: readonly Fields[]): RecordChange[] {
  const [earlier, later] = [indexRecords(before), indexRecords(after)];
  return [...new Set([...earlier.keys(), ...later.keys()])]
    .map((key) => ({ before: earlier.get(key) ?? null, after: later.get(key) ?? null }))
    .filter((change) => !isSame(change.before?.record, change.after?.record));
}

export function tallyChanges(
  changes: readonly RecordChange[],
): Record<'changed' | 'added' | 'removed', number> {
  const added = changes.filter(({ before }) => !before).length;
  const removed = changes.filter(({ after }) => !after).length;
  return { changed: changes.length - added - removed, added, removed };
}
