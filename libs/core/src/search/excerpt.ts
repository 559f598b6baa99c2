import type { SearchMatch } from '#protocol';
import type { Span } from '../records/record-set.js';
import type { Passage } from './passages.js';
import type { Phrase } from './phrases.js';
import { splitWords, type Word } from './words.js';

const CHARACTERS_BEFORE = 60;
const CHARACTERS_AFTER = 140;

export type SearchExcerpt = Pick<SearchMatch, 'part' | 'excerpt' | 'marks'>;

/** From the first passage with the most phrases. Null unless each phrase is in some passage. */
export function findExcerpt(
  passages: readonly Passage[],
  phrases: readonly Phrase[],
): SearchExcerpt | null {
  const missing = new Set(phrases);
  let best: { passage: Passage; spans: Span[]; count: number } | null = null;
  for (const passage of passages) {
    const words = splitWords(passage[1]);
    const found = phrases
      .map((phrase) => ({ phrase, spans: locate(words, phrase) }))
      .filter(({ spans }) => spans.length > 0);
    for (const { phrase } of found) missing.delete(phrase);
    if (found.length > (best?.count ?? 0)) {
      best = { passage, spans: found.flatMap(({ spans }) => spans), count: found.length };
    }
    if (found.length === phrases.length) break;
  }
  return best && missing.size === 0 ? cutAround(best.passage, best.spans) : null;
}

function locate(words: readonly Word[], { words: wanted, isOpen }: Phrase): Span[] {
  const last = wanted.length - 1;
  const spans: Span[] = [];
  for (const [at, { start }] of words.entries()) {
    const isHere = wanted.every((form, index) => {
      const found = words[at + index]?.form;
      return isOpen && index === last ? found?.startsWith(form) : found === form;
    });
    if (isHere) spans.push({ start, end: words[at + last]?.end ?? start });
  }
  return spans;
}

function cutAround([part, text]: Passage, spans: readonly Span[]): SearchExcerpt {
  const sorted = spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const [first = { start: 0, end: 0 }] = sorted;
  const start = Math.max(first.start - CHARACTERS_BEFORE, 0);
  const end = Math.min(first.end, first.start + 2 * CHARACTERS_AFTER) + CHARACTERS_AFTER;
  const [lead, trail] = [start > 0 ? '…' : '', end < text.length ? '…' : ''];
  const shift = lead.length - start;
  const marks: Span[] = [];
  for (const span of sorted) {
    const mark = { start: span.start + shift, end: Math.min(span.end, end) + shift };
    if (span.start < end && mark.start >= (marks.at(-1)?.end ?? 0)) marks.push(mark);
  }
  // Half of a character that was cut in two becomes a space, so that the marks keep their places.
  const shown = text.slice(start, end).replace(/\p{Surrogate}/gu, ' ');
  return { part, excerpt: lead + shown + trail, marks };
}

/** The pieces of an excerpt. Every second one is marked. */
export function splitAtMarks({ excerpt, marks }: SearchExcerpt): string[] {
  const cuts = marks.flatMap(({ start, end }) => [start, end]);
  return [0, ...cuts].map((start, index) => excerpt.slice(start, cuts[index]));
}
