import type { FileSource, ListedFile, RecordLimits, Span } from '#core';
import { concatBytes, MIB } from '#protocol';
import { ImportError, type ImportErrorCode } from '../import-error.js';

const HEAD_BYTES = 256;
const MAX_KEPT_BYTES = 128 * MIB;
const DECLARED_ENCODING = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]{1,40})["']/;

export type Chunks = AsyncGenerator<Uint8Array>;

/** A file that a tool wrote. It is read a piece at a time, since it may be larger than memory. */
export class ResultFile {
  readonly path: string;
  readonly size: number;
  readonly limits: RecordLimits;
  private head: Promise<Uint8Array> | null = null;
  private decoded: Promise<Uint8Array> | null = null;

  constructor(
    private readonly source: FileSource,
    { path, size }: ListedFile,
  ) {
    this.path = path;
    this.size = size;
    this.limits = source.limits;
  }

  error(code: ImportErrorCode, problem: string): ImportError {
    return new ImportError(code, this.path, problem);
  }

  tooLarge(what: string): ImportError {
    const limit = this.limits.max_record_bytes;
    return this.error('record_too_large', `has ${what} past max_record_bytes, which is ${limit}`);
  }

  tooDeep(): ImportError {
    const limit = this.limits.max_nesting;
    return this.error('nesting_too_deep', `nests deeper than max_nesting, which is ${limit}`);
  }

  async *bytes({ start, end }: Span = { start: 0, end: this.size }): Chunks {
    const last = Math.min(end, this.size);
    if (start < last) yield* this.source.stream(this.path, { start, end: last });
  }

  readHead(): Promise<Uint8Array> {
    return (this.head ??= collect(this.bytes({ start: 0, end: HEAD_BYTES })));
  }

  /** Whether it starts with these bytes, given as Latin-1. */
  async startsWith(magic: string): Promise<boolean> {
    return toLatin1(await this.readHead()).startsWith(magic);
  }

  /** Its text as UTF-8, whatever it was saved as. A span counts bytes of that form. */
  async *text(span: Span = { start: 0, end: Infinity }): Chunks {
    const decoder = await this.chooseDecoder();
    if (decoder.encoding === 'utf-8') {
      yield* this.bytes(span);
      return;
    }
    // A span can be found only by decoding from the start, so that is done once for all of them.
    const isKept = span.start > 0 && this.size <= MAX_KEPT_BYTES;
    const pieces = isKept
      ? [await (this.decoded ??= collect(this.decode(decoder)))]
      : this.decode(decoder);
    let at = 0;
    for await (const bytes of pieces) {
      if (at + bytes.length > span.start) {
        yield bytes.subarray(Math.max(span.start - at, 0), span.end - at);
      }
      at += bytes.length;
      if (at >= span.end) return;
    }
  }

  private async *decode(decoder: InstanceType<typeof TextDecoder>): Chunks {
    const encoder = new TextEncoder();
    for await (const chunk of this.bytes()) {
      yield encoder.encode(decoder.decode(chunk, { stream: true }));
    }
  }

  private async chooseDecoder(): Promise<InstanceType<typeof TextDecoder>> {
    const name = findEncoding(toLatin1(await this.readHead()));
    try {
      return new TextDecoder(name);
    } catch {
      throw this.error('unknown_encoding', `is in the encoding ${name}, which cannot be read`);
    }
  }
}

export async function collect(chunks: Chunks): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return concatBytes(parts);
}

function findEncoding(head: string): string {
  if (head.startsWith('\xff\xfe\0\0') || head.startsWith('\0\0\xfe\xff')) return 'UTF-32';
  if (/^(\xff\xfe|[^\0]\0[^\0]\0)/.test(head)) return 'utf-16le';
  if (/^(\xfe\xff|\0[^\0]\0[^\0])/.test(head)) return 'utf-16be';
  const declared = DECLARED_ENCODING.exec(head)?.[1] ?? 'utf-8';
  // The declaration was just read as single bytes, so a claim of UTF-16 is wrong. .NET writes one.
  return /^utf/i.test(declared) ? 'utf-8' : declared;
}

function toLatin1(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes);
}
