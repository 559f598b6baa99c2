// JSON.parse rounds a 19-digit id and turns 10.00 into 10. These functions keep what was written.

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const DECIMAL = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,15}))?$/i;
/** A plain whole number of up to 15 digits prints as it was written. This finds all the others. */
const OTHER_NUMBER = /(?:^|[:,[])\s*(-0|-?(?:\d+[.eE]|\d{16})[\d.eE+-]*)(?=[\s,}\]]|$)/g;
const MARKED_NUMBER = /"(verbatim-[a-z\d]*:)([\d.eE+-]+)"/g;

/** A number or a flag that JavaScript would print differently from how its file has it. */
export class Verbatim {
  constructor(
    readonly text: string,
    /** The nearest value that JavaScript has. */
    readonly value: number | boolean,
  ) {}

  toString(): string {
    return this.text;
  }

  /** A plain JSON.stringify writes it as text, which loses no digit. */
  toJSON(): string {
    return this.text;
  }
}

/** The value itself when it prints as it was written, as nearly all do. */
export function keepAsWritten<T extends number | boolean>(text: string, value: T): T | Verbatim {
  return String(value) === text ? value : new Verbatim(text, value);
}

/** Throws what JSON.parse throws. */
export function parseExactJson(text: string): unknown {
  return withExactNumbers(JSON.parse(text), text);
}

/** For a caller that already has what JSON.parse made of the text. */
export function withExactNumbers(parsed: unknown, text: string): unknown {
  if (!hasRewrittenNumber(text)) return parsed;

  // Each number is swapped for its place in a list, so no text in the file can pose as one.
  const numbers: (number | Verbatim)[] = [];
  let swapped = '';
  let copiedTo = 0;
  for (const { index, 0: written } of listNumbers(text)) {
    swapped += text.slice(copiedTo, index) + String(numbers.length);
    copiedTo = index + written.length;
    numbers.push(keepAsWritten(written, Number(written)));
  }
  return JSON.parse(swapped + text.slice(copiedTo), (_, value: unknown) =>
    typeof value === 'number' ? numbers[value] : value,
  );
}

/** A number that JSON cannot spell, such as YAML's 0x1F or 007, is written as text. */
export function stringifyExact(root: unknown, indent?: number): string {
  const mark = `verbatim-${Math.random().toString(36).slice(2)}:`;
  function replace(this: Record<string, unknown>, key: string, value: unknown): unknown {
    const held = this[key];
    if (!(held instanceof Verbatim)) return value;
    if (typeof held.value === 'boolean') return held.value;
    return JSON_NUMBER.test(held.text) ? mark + held.text : held.text;
  }
  // One pattern for every mark, since compiling it takes longer than all the rest.
  return JSON.stringify(root, replace, indent).replace(
    MARKED_NUMBER,
    (whole, found: string, number: string) => (found === mark ? number : whole),
  );
}

/** Whether both are numbers of exactly one value: 10.00 is 10, and every digit of an id counts. */
export function isSameNumber(a: unknown, b: unknown): boolean {
  const exact = exactValueOf(a);
  return exact !== null && exact === exactValueOf(b);
}

/** Significant digits and an exponent. A hexadecimal or zero-padded number is an id, not a value. */
function exactValueOf(number: unknown): string | null {
  if (typeof number !== 'number' && !(number instanceof Verbatim)) return null;
  const text = String(number);
  const [matched, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (matched === undefined || /^0\d/.test(whole)) return text;
  const digits = (whole + fraction).replace(/^0+/, '');
  const significant = /^.*[1-9]/.exec(digits)?.[0];
  if (significant === undefined) return '0';
  const power = Number(exponent) - fraction.length + digits.length - significant.length;
  return `${sign === '-' ? '-' : ''}${significant}e${power}`;
}

function hasRewrittenNumber(json: string): boolean {
  const isRewritten = (written = ''): boolean => String(Number(written)) !== written;
  for (const [, suspect] of json.matchAll(OTHER_NUMBER)) {
    if (!isRewritten(suspect)) continue;
    // It may be within a string, which only the slower reading can tell.
    for (const [written] of listNumbers(json)) if (isRewritten(written)) return true;
    return false;
  }
  return false;
}

/** The numbers of valid JSON, in order. Digits within a string are passed over. */
function* listNumbers(json: string): Generator<RegExpExecArray> {
  const token = /"|-?\d[\d.eE+-]*/g;
  for (let found = token.exec(json); found; found = token.exec(json)) {
    if (found[0] === '"') token.lastIndex = findClosingQuote(json, found.index) + 1;
    else yield found;
  }
}

function findClosingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); ; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}
