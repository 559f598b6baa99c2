import type { QuoteCheck } from '#protocol';
import { findQuoteForm } from './normalise.js';
import { decodeInPieces } from './pieces.js';
import { JSON_STRING, splitQuote, toLooseForm } from './quote-spans.js';

/** Each search is a pass over the evidence, so their number is bounded. */
const MAX_SEARCHES_PER_RESULT = 100;
const MAX_PROSE_LENGTH = 20_000;

const JSON_VALUE = String.raw`${JSON_STRING}|-?\d+(?:\.\d+)?|true|false|null|\[\s*\]|\{\s*\}`;
const QUOTE = new RegExp(
  String.raw`${JSON_STRING}(?:\s*:\s*(?:${JSON_VALUE}))?|\u201c[^\u201c\u201d]*\u201d`,
  'g',
);

interface QuotedFile {
  path: string;
  bytes: Uint8Array;
}

/** Looks for what a result's criteria quote in that result's files. */
export class QuoteFinder {
  private readonly forms = new Map<QuotedFile, string[]>();
  private searchesLeft = MAX_SEARCHES_PER_RESULT;

  constructor(private readonly files: readonly QuotedFile[]) {}

  check(prose: string | null): QuoteCheck {
    if (prose === null || prose.trim() === '') return { status: 'no_quotes', quotes: [] };
    if (prose.length > MAX_PROSE_LENGTH) return { status: 'unchecked', quotes: [] };

    const marked = [...new Set(prose.match(QUOTE))].filter((quote) => splitQuote(quote).length > 0);
    // Evidence with no quotation marks is often one quote as a whole.
    const candidates = (marked.length > 0 ? marked : [prose]).map((text) => ({
      text,
      needles: splitQuote(text),
    }));
    this.searchesLeft -= candidates.flatMap(({ needles }) => needles).length;
    if (this.searchesLeft < 0) return { status: 'unchecked', quotes: [] };

    const quotes = candidates.map(({ text, needles }) => ({ text, file: this.locate(needles) }));
    const found = quotes.filter(({ file }) => file !== null).length;
    if (found === quotes.length) return { status: 'found', quotes };
    if (marked.length === 0) return { status: 'no_quotes', quotes: [] };
    return { status: found > 0 ? 'partial' : 'not_found', quotes };
  }

  private locate(needles: readonly string[]): string | null {
    if (needles.length === 0) return null;
    const file = this.files.find((candidate) =>
      needles.every((needle) => isInPieces(this.formOf(candidate), needle)),
    );
    return file?.path ?? null;
  }

  private formOf(file: QuotedFile): string[] {
    const form = this.forms.get(file) ?? Array.from(decodeInPieces(file.bytes), toLooseForm);
    this.forms.set(file, form);
    return form;
  }
}

/** Whether `findQuoteForm` would find the needle in the pieces, were they joined. */
export function isInPieces(pieces: readonly string[], needle: string): boolean {
  // Whether a number ends there is only known from the two characters after it.
  const reach = needle.length + 2;
  let text = '';
  for (const piece of pieces) {
    text = text.slice(-reach) + piece;
    const at = findQuoteForm(text, needle);
    if (at !== null && at + reach <= text.length) return true;
  }
  return findQuoteForm(text, needle) !== null;
}
