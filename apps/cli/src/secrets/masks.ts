import type { Span } from '#core';

export const REDACTION_MARK = 'ROOKERY_REDACTED';

/**
 * Overwrites the masked parts of a chunk that starts at `offset` of its file. The length stays,
 * so lines, chunks and JSON or YAML syntax do too.
 */
export function applyMasks(chunk: Buffer, offset: number, masks: readonly Span[]): void {
  for (const { start, end } of masks) {
    for (let at = Math.max(start, offset); at < Math.min(end, offset + chunk.length); at++) {
      chunk[at - offset] = REDACTION_MARK.charCodeAt((at - start) % REDACTION_MARK.length);
    }
  }
}

export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}
