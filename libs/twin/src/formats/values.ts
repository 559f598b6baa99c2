import { isSameNumber, Verbatim } from '#protocol';
import { type Fields, isFields, own } from './json.js';

const NUMBER_TEXT = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MAX_NUMBER_LENGTH = 100;
/** How many code units one character can become when it is taken apart. */
const MAX_DECOMPOSED_LENGTH = 4;

export type Comparison = (wanted: unknown, value: unknown) => boolean;

export function isNumber(value: unknown): value is number | Verbatim {
  return typeof value === 'number' || value instanceof Verbatim;
}

/** Equal as JSON, whatever the order of keys. 10.00 is 10, and every digit of an id counts. */
export function isSame(a: unknown, b: unknown): boolean {
  return a === b || isSameExactNumber(a, b) || hasSameParts(a, b, isSame);
}

/** Equal for a filter, to which an accent is the same composed or not. */
export function isEqual(wanted: unknown, value: unknown): boolean {
  if (typeof wanted === 'string' && typeof value === 'string') {
    // The length spares a long filter from being composed again for each short value.
    if (wanted.length > MAX_DECOMPOSED_LENGTH * value.length) return false;
    return wanted === value || wanted.normalize() === value.normalize();
  }
  return (
    wanted === value || isSameExactNumber(wanted, value) || hasSameParts(wanted, value, isEqual)
  );
}

/** What a filter may also have meant: "9000" for 9000, or an object that has further fields. */
export function isAlike(wanted: unknown, value: unknown): boolean {
  if (Array.isArray(wanted)) return hasSameParts(wanted, value, isAlike);
  if (isFields(wanted) && isFields(value) && Object.keys(wanted).length > 0) {
    return Object.entries(wanted).every(([key, part]) => isAlike(part, own(value, key)));
  }
  const areBothText = typeof wanted === 'string' && typeof value === 'string';
  return areBothText ? isEqual(wanted, value) : isEqual(unquote(wanted), unquote(value));
}

/** The number, flag or null that a text spells, as forms and URLs carry them. Else the value. */
export function unquote(value: unknown): unknown {
  if (typeof value !== 'string' || value.length > MAX_NUMBER_LENGTH) return value;
  if (NUMBER_TEXT.test(value)) return new Verbatim(value, Number(value));
  return ['true', 'false', 'null'].includes(value) ? JSON.parse(value) : value;
}

/** 10.00 becomes 10. A number that JavaScript would round stays as it was written. */
export function toShortest(number: number | Verbatim): unknown {
  return number instanceof Verbatim && isSameNumber(number, number.value) ? number.value : number;
}

/** With every number in its shortest form, except below the keys in `skipped`. `value` is left as it is. */
export function shortenNumbers(value: unknown, skipped: readonly string[] = []): unknown {
  if (isNumber(value)) return toShortest(value);
  if (Array.isArray(value)) return value.map((item) => shortenNumbers(item, skipped));
  if (!isFields(value)) return value;
  // Few objects have a number to shorten, and only those are copied.
  let copy: Fields | undefined;
  for (const key of Object.keys(value)) {
    const part = value[key];
    if (typeof part !== 'object' || skipped.includes(key)) continue;
    const shortened = shortenNumbers(part, skipped);
    if (shortened !== part) (copy ??= { ...value })[key] = shortened;
  }
  return copy ?? value;
}

function isSameExactNumber(a: unknown, b: unknown): boolean {
  const nearest = (number: unknown): unknown =>
    number instanceof Verbatim ? number.value : number;
  return nearest(a) === nearest(b) && isSameNumber(a, b);
}

function hasSameParts(a: unknown, b: unknown, compare: Comparison): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => compare(item, b[index]));
  }
  if (!isFields(a) || !isFields(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.every((key) => Object.hasOwn(b, key) && compare(a[key], b[key])) &&
    keys.length === Object.keys(b).length
  );
}
