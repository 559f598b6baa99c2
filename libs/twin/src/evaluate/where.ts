import { stringifyExact } from '#protocol';
import { type Fields, isFields, own } from '../formats/json.js';
import { isAlike, isEqual } from '../formats/values.js';

const MAX_SHOWN_LENGTH = 200;

/** `matcherOf` or `alikeMatcherOf`. */
export type MatcherFor = (where?: Fields) => (record: Fields) => boolean;

/** A field by its name, or else by a dotted path such as `metadata.order`. */
export function fieldOf(record: Fields, name: string): unknown {
  if (Object.hasOwn(record, name) || !name.includes('.')) return own(record, name);
  let value: unknown = record;
  for (const key of name.split('.')) value = isFields(value) ? own(value, key) : undefined;
  return value;
}

export function matcherOf(where: Fields = {}): (record: Fields) => boolean {
  const filters = Object.entries(where);
  return (record) => filters.every(([name, wanted]) => isEqual(wanted, fieldOf(record, name)));
}

/** Matches all that the filter may have meant. A missing field counts as null. */
export function alikeMatcherOf(where: Fields = {}): (record: Fields) => boolean {
  const filters = Object.entries(where);
  return (record) =>
    filters.every(([name, wanted]) => isAlike(wanted, fieldOf(record, name) ?? null));
}

export function describeWhere(where: Fields = {}): string {
  return Object.keys(where).length === 0 ? '' : ` where ${showValue(where)}`;
}

export function showValue(value: unknown): string {
  const text = stringifyExact(value);
  if (text.length <= MAX_SHOWN_LENGTH) return text;
  return `${text.slice(0, MAX_SHOWN_LENGTH).toWellFormed()}…`;
}
