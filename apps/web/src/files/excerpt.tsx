import type { ReactNode } from 'react';
import { findQuoteSpans, type Span } from '#core';
import type { FileEntry } from '#protocol';
import { Loaded } from '../ui/states';
import { Notice } from '../ui/status';
import { decode, useFile } from './use-file';

/** How much is shown on each side of a quote. */
const CONTEXT = 20_000;

/** Plain and marked text by turns, plain first. */
type Pieces = string[];

function around({ start, end }: Span, size: number): Span {
  return {
    start: Math.max(0, start - CONTEXT),
    end: Math.min(size, end + CONTEXT, start + 2 * CONTEXT),
  };
}

function cutAtQuote(text: string, quote: string): Pieces {
  const spans = findQuoteSpans(text, quote);
  if (!spans[0]) return [];
  const shown = around(spans[0], text.length);
  const pieces: Pieces = [];
  let at = shown.start;
  for (const { start, end } of spans) {
    if (start < at || end > shown.end) continue;
    pieces.push(text.slice(at, start), text.slice(start, end));
    at = end;
  }
  return [...pieces, text.slice(at, shown.end)];
}

/** An uploaded verdict gives only a quote's words, so the file is searched for them. */
export function QuoteExcerpt({ file, quote }: { file: FileEntry; quote: string }): ReactNode {
  const pieces = useFile(file, ['quote', quote], (bytes) => cutAtQuote(decode(bytes), quote));
  return <Loaded query={pieces}>{(cut) => <Marked pieces={cut} />}</Loaded>;
}

/** The hosted judge gives byte offsets, so only the bytes near them are fetched. */
export function CitedExcerpt({ file, cited }: { file: FileEntry; cited: Span }): ReactNode {
  const shown = around(cited, file.size);
  const [from, to] = [cited.start - shown.start, cited.end - shown.start];
  const cut = (bytes: Uint8Array): Pieces =>
    [bytes.subarray(0, from), bytes.subarray(from, to), bytes.subarray(to)].map(decode);
  return (
    <Loaded query={useFile(file, cited, cut, shown)}>
      {(pieces) => <Marked pieces={pieces} />}
    </Loaded>
  );
}

function reveal(mark: HTMLElement | null): void {
  mark?.focus({ preventScroll: true });
  mark?.scrollIntoView({ block: 'center' });
}

function Marked({ pieces }: { pieces: Pieces }): ReactNode {
  if (pieces.length === 0) return <Notice tone="warn" title="The quote is not in this file" />;
  return (
    <div className="evidence" data-code tabIndex={0}>
      {pieces.map((piece, index) =>
        index % 2 === 0 ? (
          piece
        ) : (
          <mark key={`${index} ${piece}`} tabIndex={-1} ref={index === 1 ? reveal : undefined}>
            {piece}
          </mark>
        ),
      )}
    </div>
  );
}
