// Postgres's own parser depends on the database's locale, keeps the hyphen of ORD-1042 as a minus
// sign, and does not split Chinese. So words are found here, for the index and the query alike.
import type { Span } from '../records/record-set.js';
import { foldCase, INVISIBLE, normalise, toUnicodeForm } from '../text/normalise.js';

/** No space tells where a word of these scripts ends, so each character counts as one. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => String.raw`\p{sc=${script}}`)
  .join('');

const WORD = new RegExp(
  String.raw`[${UNSPACED}\u30fc\uff70\p{Extended_Pictographic}][\p{M}\uff9e\uff9f]*` +
    String.raw`|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,200}`,
  'gu',
);
const ASCII_WORD = /[a-z\d]{1,200}/gi;
const ASCII = /^[ -~]*$/;

/** Accents, and the vowel points of Hebrew and Arabic, which people often leave out. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;

export interface Word extends Span {
  /** Without case or accents. */
  form: string;
}

/** One line that Postgres can hold, with no character that would hide inside a word. */
export function toSearchable(text: string): string {
  const line = text.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, ' ').trim();
  if (ASCII.test(line)) return line;
  return toUnicodeForm(line.toWellFormed().replace(INVISIBLE, ''), 'NFC');
}

/** Of a text from `toSearchable`. */
export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  for (const { 0: word, index } of text.matchAll(ASCII.test(text) ? ASCII_WORD : WORD)) {
    words.push({ form: foldWord(word), start: index, end: index + word.length });
  }
  return words;
}

function foldWord(word: string): string {
  if (ASCII.test(word)) return word.toLowerCase();
  // Twice, since the capital ẞ first becomes ß.
  return foldCase(foldCase(normalise(word))).replace(OPTIONAL_MARKS, '');
}
