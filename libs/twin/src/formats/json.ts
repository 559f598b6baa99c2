import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { Verbatim, withExactNumbers } from '#protocol';

export type Fields = Record<string, unknown>;
/** Not `z.record`, whose copy drops a field named `__proto__` and so could hide a change. */
export const Fields = z.custom<Fields>(isFields, 'must be an object').meta({ type: 'object' });

export type Read<T> = { ok: true; value: T } | { ok: false; problem: string };

export interface JsonFile {
  text: string;
  value: Fields;
}

export interface JsonLimits {
  max_record_bytes: number;
  max_nesting: number;
}

const ISSUES_SHOWN = 3;
/** Bytes alone do not bound the work: `{}` takes two. */
const MAX_VALUES = 2_000_000;

export function isFields(value: unknown): value is Fields {
  return isContainer(value) && !Array.isArray(value);
}

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof Verbatim);
}

/** Names come from users, and `constructor` is a name like any other. */
export function own<T>(fields: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

/** WebCrypto would do, but browsers withhold it from a server that is reached by plain HTTP. */
export function digestOf(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

export function toPointer(...segments: (string | number)[]): string {
  return segments
    .map((segment) => `/${String(segment).replaceAll('~', '~0').replaceAll('/', '~1')}`)
    .join('');
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  return countValues(value, levels) === Infinity;
}

/** Infinity if they nest deeper than `levels`. */
function countValues(value: unknown, levels: number): number {
  if (!isContainer(value)) return 1;
  if (levels === 0) return Infinity;
  let count = 1;
  for (const child of Object.values(value)) count += countValues(child, levels - 1);
  return count;
}

export function findSizeProblem(size: number, limits: JsonLimits): string | null {
  if (size <= limits.max_record_bytes) return null;
  return `It has ${size} bytes, and the limit is ${limits.max_record_bytes}.`;
}

/** Numbers stay as they were written. A problem never quotes the file, which may hold a secret. */
export function readJson(bytes: Uint8Array, limits: JsonLimits): Read<JsonFile> {
  const tooLarge = findSizeProblem(bytes.length, limits);
  if (tooLarge !== null) return { ok: false, problem: tooLarge };
  let text = '';
  let value: unknown;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    value = JSON.parse(text);
  } catch (error) {
    return { ok: false, problem: describeSyntaxError(error, text) };
  }
  if (!isFields(value)) return { ok: false, problem: 'It is not a JSON object.' };
  const count = countValues(value, limits.max_nesting);
  if (count === Infinity) {
    return { ok: false, problem: `It nests deeper than ${limits.max_nesting} levels.` };
  }
  if (count > MAX_VALUES) {
    return { ok: false, problem: `It holds more than ${MAX_VALUES} values.` };
  }
  // The exact reading costs more, so it comes after the limits.
  return { ok: true, value: { text, value: Fields.parse(withExactNumbers(value, text)) } };
}

function describeSyntaxError(error: unknown, text: string): string {
  if (!(error instanceof SyntaxError)) return 'It is not UTF-8 text.';
  if (text.trim() === '') return 'It is empty.';
  const position = /at position (\d+)/.exec(error.message)?.[1];
  const token = /^Unexpected token ('[ -~]')/.exec(error.message)?.[1];
  const line = position && ` (line ${text.slice(0, Number(position)).split('\n').length})`;
  const where = line ?? (token && ` (unexpected ${token})`) ?? '';
  return `It is not valid JSON${where}, which has no comments, code fences, trailing commas or NaN.`;
}

export function readAs<T>(schema: z.ZodType<T>, value: unknown): Read<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return { ok: true, value: parsed.data };
  const issues = parsed.error.issues
    .slice(0, ISSUES_SHOWN)
    .map(({ path, message }) =>
      `${z.core.toDotPath(path) || 'the file'}: ${message}`.slice(0, 300),
    );
  return { ok: false, problem: `${issues.join('; ')}.` };
}

/** Cheaper than `z.array(item)` on a hostile list: it stops at the first item that is wrong. */
export function listOf<T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> {
  const upToFirstWrong = (value: unknown): unknown => {
    if (!Array.isArray(value)) return value;
    const items = value.slice(0, most + 1);
    const wrong = items.findIndex((each) => !z.validate(item, each));
    return wrong < 0 ? items : items.slice(0, wrong + 1);
  };
  return z.preprocess(upToFirstWrong, z.array(item).max(most));
}
