import { closeSync, constants, openSync, readSync } from 'node:fs';
import type { ListedFile, Span } from '#core';
import { CHUNK_BYTES, chunkCount, chunkSize, type ManifestFile } from '#protocol';
import { sha256 } from '#protocol/node';
import { applyMasks, REDACTION_MARK } from '../secrets/masks.js';
import type { ChunkCache } from './chunk-cache.js';

const MARK_BYTES = Buffer.from(REDACTION_MARK);

export interface FileOnDisk extends ListedFile {
  /** Its absolute path. */
  source: string;
  /** What to blank out whenever it is read. The file itself is never changed. */
  masks?: readonly Span[];
  /** What is read in place of the file, whose `size` is then that of these bytes. */
  replacement?: Buffer;
  cache?: ChunkCache;
}

export type LocalFile = FileOnDisk & ManifestFile;

/** A file is no longer what was hashed, as happens while a run is still being written. */
export class FileChanged extends Error {
  constructor(readonly source: string) {
    super(`${source} changed while it was being read.`);
  }
}

export function hashFile(file: FileOnDisk): LocalFile {
  const chunks: string[] = [];
  let isRedacted = false;
  let tail: Buffer = Buffer.alloc(0);
  for (let index = 0; index < chunkCount(file.size); index++) {
    const chunk = readAt(file, index);
    const digest = sha256(chunk);
    chunks.push(digest);
    file.cache?.set(digest, chunk);
    // The mark is read from the content, so a redacted copy stays marked after a pull.
    isRedacted ||= (index === 0 ? chunk : Buffer.concat([tail, chunk])).includes(MARK_BYTES);
    tail = chunk.subarray(-REDACTION_MARK.length);
  }
  return { ...file, chunks, ...(isRedacted || file.masks ? { redacted: true } : {}) };
}

/** Exactly the bytes that were hashed, so that what is scanned is what is sent. */
export function readChunk(file: LocalFile, index: number): Buffer {
  let chunk = file.cache?.get(file.chunks[index] ?? '');
  if (chunk) return chunk;
  try {
    chunk = readAt(file, index);
  } catch {
    throw new FileChanged(file.source);
  }
  if (sha256(chunk) !== file.chunks[index]) throw new FileChanged(file.source);
  return chunk;
}

function readAt(file: FileOnDisk, index: number): Buffer {
  if (file.replacement) {
    return file.replacement.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
  }
  const chunk = Buffer.allocUnsafe(chunkSize(file.size, index));
  const descriptor = openSync(file.source, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    for (let filled = 0; filled < chunk.length;) {
      const read = readSync(
        descriptor,
        chunk,
        filled,
        chunk.length - filled,
        index * CHUNK_BYTES + filled,
      );
      if (read === 0) throw new FileChanged(file.source);
      filled += read;
    }
  } finally {
    closeSync(descriptor);
  }
  if (file.masks) applyMasks(chunk, index * CHUNK_BYTES, file.masks);
  return chunk;
}
