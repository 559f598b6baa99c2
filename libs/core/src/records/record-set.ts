import { mustGet } from '#protocol';
import type { Fields } from './fields.js';
import {
  checkRecordSize,
  expectFields,
  type Parsed,
  parseRecord,
  type RecordLimits,
} from './parse-record.js';

export interface ListedFile {
  path: string;
  size: number;
}

/** Bytes of a file, or characters of a text. `end` is just past the last. */
export interface Span {
  start: number;
  end: number;
}

/** A folder of files, wherever they are kept. The caller does the I/O. */
export interface FileSource {
  files: readonly ListedFile[];
  /** Files that belong to the folder, but whose bytes were purged. */
  purged?: readonly ListedFile[];
  limits: RecordLimits;
  read(paths: readonly string[]): Promise<ReadonlyMap<string, Uint8Array>>;
  /** Some bytes of a file, in pieces. The span is not empty, and lies within the file. */
  stream(path: string, span: Span): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  sha256(text: string): string;
}

/** The source with more files, which are in memory. */
export function withContents(
  source: FileSource,
  contents: ReadonlyMap<string, Uint8Array>,
): FileSource {
  const listed = Array.from(contents, ([path, bytes]) => ({ path, size: bytes.length }));
  return {
    ...source,
    files: [...source.files, ...listed],
    async read(paths) {
      const stored = await source.read(paths.filter((path) => !contents.has(path)));
      return new Map([...stored, ...[...contents].filter(([path]) => paths.includes(path))]);
    },
    stream(path, span) {
      const bytes = contents.get(path);
      return bytes ? [bytes.subarray(span.start, span.end)] : source.stream(path, span);
    },
  };
}

/** Some files of a source, in memory. One past the size limit is listed but never read. */
export class RecordSet {
  private constructor(
    private readonly sizes: ReadonlyMap<string, number>,
    private readonly contents: ReadonlyMap<string, Uint8Array>,
    private readonly limits: RecordLimits,
  ) {}

  static async load(source: FileSource, files: readonly ListedFile[]): Promise<RecordSet> {
    const readable = files.filter((file) => file.size <= source.limits.max_record_bytes);
    const contents = await source.read(readable.map((file) => file.path));
    const sizes = new Map(files.map((file) => [file.path, file.size]));
    return new RecordSet(sizes, contents, source.limits);
  }

  bytes(path: string): Uint8Array | undefined {
    return this.contents.get(path);
  }

  /** Lets go of the files that are larger. */
  upTo(maxBytes: number): RecordSet {
    const contents = new Map([...this.contents].filter(([, bytes]) => bytes.length <= maxBytes));
    const sizes = new Map([...this.sizes].filter(([, size]) => size <= maxBytes));
    return new RecordSet(sizes, contents, this.limits);
  }

  /** Null when there is no such file. */
  parse(path: string): Parsed | null {
    const size = this.sizes.get(path);
    if (size === undefined) return null;
    const problem = checkRecordSize(size, this.limits);
    if (problem) return { ok: false, problem };
    return parseRecord(path, mustGet(this.contents, path), this.limits);
  }

  fields(path: string): Parsed<Fields> | null {
    const parsed = this.parse(path);
    return parsed && expectFields(parsed);
  }
}

export function valueOf<T>(parsed: Parsed<T> | null): T | null {
  return parsed?.ok ? parsed.value : null;
}
