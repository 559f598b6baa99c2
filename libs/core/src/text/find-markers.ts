import { batches } from '#protocol';
import { MarkerSearch, toMarkerForm } from './marker-search.js';
import { toQuoteForm } from './normalise.js';
import { cutText } from './pieces.js';

/**
 * In characters. A search takes a dozen copies of its text, so one of more than `whole` is read in
 * passages. These are small enough for V8 to free their copies at once.
 */
const SIZES = { whole: 1_000_000, length: 48_000, overlap: 5000 };
/** A marker may be written with gaps and Markdown's marks between its characters. */
const MAX_STRETCH = 16;

/** Which of the markers any of the texts holds. All are looked for in one pass. */
export function findMarkers(
  texts: readonly string[],
  markers: readonly string[],
  { whole, length, overlap } = SIZES,
): Set<string> {
  const longest = Math.max(0, ...markers.map((marker) => toMarkerForm(marker).length));
  const reach = Math.max(overlap, MAX_STRETCH * longest);
  const found = new Set<string>();
  const search = (said: readonly string[]): void => {
    const left = markers.filter((marker) => !found.has(marker));
    if (left.length === 0) return;
    const read = new MarkerSearch(said);
    for (const marker of left) if (read.has(marker)) found.add(marker);
  };
  const passages = texts.flatMap((text) =>
    text.length <= whole ? [text] : listPassages(text, Math.max(length, 4 * reach), reach),
  );
  const weigh = (passage: string): number => passage.length;
  for (const batch of batches(passages, { maxWeight: length, weigh })) search(batch);
  return found;
}

/**
 * Each passage goes on into the next for `overlap` characters. Only visible ones count, so that no
 * padding can part a marker. A passage has as many of its own, or padding would be read many times.
 */
export function listPassages(text: string, length: number, overlap: number): string[] {
  const endOfVisible = (start: number): number => {
    let end = start;
    let visible = 0;
    for (const piece of cutText(text.slice(start), Math.ceil(overlap / 4))) {
      end += piece.length;
      visible += toQuoteForm(piece).length;
      if (visible >= overlap) break;
    }
    return end;
  };
  const passages: string[] = [];
  for (let start = 0; start < text.length;) {
    const [own = ''] = cutText(text.slice(start), length);
    const next = Math.max(start + own.length, endOfVisible(start));
    passages.push(text.slice(start, endOfVisible(next)));
    start = next;
  }
  return passages;
}
