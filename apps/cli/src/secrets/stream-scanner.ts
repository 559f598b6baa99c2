import type { Span } from '#core';
import { CHUNK_BYTES } from '#protocol';
import { type Detection, MAX_SECRET_BYTES } from '#secrets';
import { toScanText } from './scan-text.js';

export interface Secret {
  kind: string;
  line: number;
  /** Without the whitespace within it, so that a key is the same however it is wrapped. */
  value: string;
  /** The bytes to mask, which leave that whitespace alone. */
  spans: Span[];
}

export interface Detector {
  detect(text: string): Detection[];
  isWorthScanning(bytes: Buffer): boolean;
}

/** Runs a detector over bytes a chunk at a time, with a margin of its neighbours on each side. */
export class StreamScanner {
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  /** How many of the pending bytes were scanned already, and are kept as a margin. */
  private margin = 0;
  /** Where the next chunk starts. */
  private offset = 0;
  private line = 1;

  constructor(
    private readonly detector: Detector,
    private readonly onSecret: (secret: Secret) => void,
  ) {}

  push(bytes: Buffer): void {
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    if (this.pendingBytes < this.margin + CHUNK_BYTES + MAX_SECRET_BYTES) return;
    let rest = this.joinPending();
    while (rest.length >= this.margin + CHUNK_BYTES + MAX_SECRET_BYTES) {
      const end = this.margin + CHUNK_BYTES;
      this.scan(rest.subarray(0, end + MAX_SECRET_BYTES), end);
      this.line += countLines(rest.subarray(this.margin, end));
      this.offset += CHUNK_BYTES;
      this.margin = MAX_SECRET_BYTES;
      rest = rest.subarray(end - MAX_SECRET_BYTES);
    }
    this.pending = [rest];
    this.pendingBytes = rest.length;
  }

  end(): void {
    this.scan(this.joinPending(), this.pendingBytes);
  }

  private joinPending(): Buffer {
    const [first] = this.pending;
    return first && this.pending.length === 1 ? first : Buffer.concat(this.pending);
  }

  /** Reports what starts between the margin and `chunkEnd`. */
  private scan(window: Buffer, chunkEnd: number): void {
    if (!this.detector.isWorthScanning(window)) return;
    const text = toScanText(window);
    let { line, margin: counted } = this;
    for (const { kind, start, end } of this.detector.detect(text)) {
      if (start < this.margin || start >= chunkEnd) continue;
      line += countLines(window.subarray(counted, start));
      counted = start;
      // A copy, because a slice of `text` would keep the whole window in memory.
      const match = Buffer.from(text.slice(start, end), 'latin1').toString('latin1');
      this.onSecret({ kind, line, ...describe(match, this.offset - this.margin + start) });
    }
  }
}

function describe(match: string, offset: number): Pick<Secret, 'value' | 'spans'> {
  const words = [...match.matchAll(/[^ \t\r\n]+/g)];
  return {
    value: words.map(([word]) => word).join(''),
    spans: words.map(({ 0: word, index }) => ({
      start: offset + index,
      end: offset + index + word.length,
    })),
  };
}

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf('\n'); at >= 0; at = bytes.indexOf('\n', at + 1)) lines++;
  return lines;
}
