import type { Span } from '../records/record-set.js';
import { findQuoteForm, foldCase, JSON_ESCAPE, toQuoteForm } from './normalise.js';

export const JSON_STRING = String.raw`(?<!\\)"(?:[^"\\]|\\.)*"`;
const KEY_AND_VALUE = new RegExp(String.raw`^${JSON_STRING}\s*:`);

const PLAIN_WORDS = /^[\p{L}\p{N}][\p{L}\p{N} ,.:'-]{0,200}$/u;

/** A run of characters that no form changes in length, an escape, or one character. */
const PIECE = new RegExp(
  String.raw`([\w"{}:,.-]+)|\\+u[dD][89abAB]\w\w\\+u[dD][c-fC-F]\w\w|\\+["/]|${JSON_ESCAPE.source}|[^]`,
  'gu',
);

/** The look-up of an uploaded verdict's quotes is advice, so it also forgives case and Markdown. */
export function toLooseForm(text: string): string {
  return foldCase(toQuoteForm(text).replace(/[*`']/g, ''));
}

/** The parts of a quote that must all occur, in their loose form: it may skip with an ellipsis. */
export function splitQuote(quote: string): string[] {
  if (KEY_AND_VALUE.test(quote)) return [toLooseForm(quote)];
  return quote
    .replace(/^["\u201c]|["\u201d]$/g, '')
    .split(/\.\.\.|\u2026/)
    .map((part) => toLooseForm(part).replace(/[.,;]$/, ''))
    .filter((part) => part !== '');
}

/** Where the parts of an uploaded verdict's quote stand in a file, in order. */
export function findQuoteSpans(text: string, quote: string): Span[] {
  const exact = findWholeWords(text, quote);
  if (exact) return [exact];
  const form = toLooseForm(text);
  return splitQuote(quote)
    .flatMap((part) => {
      const start = findQuoteForm(form, part);
      return start === null
        ? []
        : findOrigin(text, { start, end: start + part.length }, toLooseForm);
    })
    .sort((a, b) => a.start - b.start);
}

/**
 * The loose form has no spaces, so by itself it would find "no" inside "notes". It also takes
 * seconds to make of a large file.
 */
function findWholeWords(text: string, quote: string): Span | null {
  const said = quote.replace(/^["\u201c]|[.,]?["\u201d]?$/g, '');
  if (!PLAIN_WORDS.test(said)) return null;
  const words = said.replaceAll('.', '\\.');
  // In JSON, a word may follow an escaped line break. A key is no part of what was said.
  const whole = String.raw`(?:(?<![\p{L}\p{N}_])|(?<=\\[nrt]))${words}(?![\p{L}\p{N}_]|"\s*:)`;
  const found = new RegExp(whole, 'iu').exec(text);
  return found && { start: found.index, end: found.index + found[0].length };
}

/** The span of `text` that gives a span of `toForm(text)`. */
export function findOrigin(text: string, inForm: Span, toForm: (text: string) => string): Span {
  const lengths = new Map<string, number>();
  let start: number | undefined;
  let reached = 0;
  for (const { index, 0: piece, 1: plain } of text.matchAll(PIECE)) {
    const length = plain?.length ?? lengths.get(piece) ?? toForm(piece).length;
    if (!plain) lengths.set(piece, length);
    if (reached + length > inForm.start) start ??= index + (plain ? inForm.start - reached : 0);
    if (reached + length >= inForm.end) {
      return { start: start ?? 0, end: index + (plain ? inForm.end - reached : piece.length) };
    }
    reached += length;
  }
  return { start: start ?? 0, end: text.length };
}
