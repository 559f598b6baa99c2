// Text that reads the same must compare the same. The `forbidden` check and every look-up of a
// quote use these functions, so that they agree on what that means.
import { cutText } from './pieces.js';

const SINGLE_QUOTES = /[\u00b4\u02b9\u02bb\u02bc\u2018-\u201b\u2032\u2039\u203a]/g;
const DOUBLE_QUOTES = /[\u00ab\u00bb\u02ba\u201c-\u201f\u2033\u301d-\u301f]/g;
const DASHES = /[\p{Dash}\u2043]/gu;
const SPACES = /[\s\u0085\u2800]+/g;
/** U+FFFD stands where a file held a control character. */
export const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\ufffd]|[^\P{Cc}\s\u0085]/gu;
/** The two half-width kana marks become combining ones. */
const STACKED_MARKS = /[\p{M}\uff9e\uff9f]{30}/gu;
const PLAIN_ASCII = /^[\t\n\r -~]*$/;

/** Text may be escaped more than once, as JSON within a JSON string is. */
export const JSON_ESCAPE = /\\+(?:u([\da-fA-F]{4})|([nrt]))?/g;

/**
 * One spelling for compatibility forms, dashes, quotes and spaces, without invisible characters.
 * Accents come out as separate marks, so a text can be normalised a piece at a time.
 */
export function normalise(text: string): string {
  return normaliseCharacters(text).replace(SPACES, ' ');
}

function normaliseCharacters(text: string): string {
  if (PLAIN_ASCII.test(text)) return text;
  const visible = text
    .replace(INVISIBLE, '')
    .replace(SINGLE_QUOTES, "'")
    .replace(DOUBLE_QUOTES, '"');
  return toUnicodeForm(visible, 'NFKD').replace(DASHES, '-');
}

/**
 * `String.normalize` sorts a letter's marks in quadratic time. No language stacks 30 of them, so
 * the text is cut there, as in Unicode's stream-safe format.
 */
export function toUnicodeForm(text: string, form: 'NFC' | 'NFKD'): string {
  const cuts = Array.from(text.matchAll(STACKED_MARKS), ({ index, 0: run }) => index + run.length);
  return [0, ...cuts].map((start, at) => text.slice(start, cuts[at]).normalize(form)).join('');
}

/** Nearly all text is composed already, and is then not copied. */
export function toComposed(text: string): string {
  for (const piece of cutText(text)) {
    if (toUnicodeForm(piece, 'NFC') !== piece) return toUnicodeForm(text, 'NFC');
  }
  return text;
}

export function unescapeJson(text: string): string {
  return text.replace(JSON_ESCAPE, (_, hex?: string, space?: string) => {
    if (hex !== undefined) return String.fromCharCode(parseInt(hex, 16));
    return space === undefined ? '' : ' ';
  });
}

/** Upper case first, so that ß is ss. Lower case has two sigmas. */
export function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll('\u03c2', '\u03c3');
}

/** What is compared of a quote: a judge re-spaces JSON, and reads `\n` as a line break. */
export function toQuoteForm(text: string): string {
  return normaliseCharacters(unescapeJson(text)).replace(SPACES, '').replaceAll('\\', '');
}

/** Where a quote first stands, from `from` on, or null. `"amount":20` is not in `"amount":200`. */
export function findQuoteForm(text: string, quote: string, from = 0): number | null {
  const endsInNumber = /":-?[\d.]+$/.test(quote);
  for (let at = text.indexOf(quote, from); at >= 0; at = text.indexOf(quote, at + 1)) {
    const end = at + quote.length;
    if (!endsInNumber || !/^\.?\d/.test(text.slice(end, end + 2))) return at;
  }
  return null;
}
