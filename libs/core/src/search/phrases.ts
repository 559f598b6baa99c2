import { AppError } from '#protocol';
import { splitWords, toSearchable } from './words.js';

/** The index holds this much of a word's beginning. */
export const PREFIX_LENGTH = 4;

/** Words that must follow one another, whatever punctuation lies between them. */
export interface Phrase {
  words: string[];
  /** The last word may go on. */
  isOpen: boolean;
}

const QUOTES = /["\u201c-\u201f\u00ab\u00bb\u300c\u300d]/;

/** Each quoted text is a phrase, and so is whatever else stands between spaces, such as ORD-1042. */
export function parseSearch(text: string): Phrase[] {
  const phrases = splitAtQuotes(toSearchable(text)).flatMap((piece) => {
    const words = splitWords(piece).map(({ form }) => form);
    return words.length > 0 ? { words, isOpen: /[\p{L}\p{N}\p{M}]\*$/u.test(piece) } : [];
  });
  if (phrases.length === 0) {
    throw new AppError('invalid_request', 'The search has no letter or digit to look for.');
  }
  if (phrases.some(({ words, isOpen }) => isOpen && (words.at(-1) ?? '').length < PREFIX_LENGTH)) {
    throw new AppError(
      'invalid_request',
      `A * needs ${PREFIX_LENGTH} letters or digits before it.`,
    );
  }
  return phrases;
}

/** A quote that is never closed runs to the end. */
function splitAtQuotes(text: string): string[] {
  return text.split(QUOTES).flatMap((piece, index) => (index % 2 === 1 ? piece : piece.split(' ')));
}
