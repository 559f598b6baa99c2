import { Injectable } from '@nestjs/common';
import { type FileSource, RecordSet } from '#core';
import { Config, freeCopiesOf, isLargeFile, type Rows } from '#platform';
import {
  AppError,
  batches,
  CHUNK_BYTES,
  concatBytes,
  decodeManifest,
  KIB,
  type ManifestFile,
  mustGet,
} from '#protocol';
import { sha256 } from '#protocol/node';
import { BlobCache, type BlobReader, CACHE_BYTES } from '../blobs/blob-cache.js';
import { BlobStore } from '../blobs/blob-store.js';
import { isStored } from '../blobs/plan-reads.js';
import type { ProjectScope } from '../scope.js';

const CHUNKS_AT_ONCE = 8;
/** A larger file is worth a request of its own, and may never be asked for. */
const MAX_AHEAD_BYTES = 128 * KIB;

export type StoredFile = Pick<ManifestFile, 'path' | 'size' | 'chunks'>;

/** Both ends are inclusive, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

export function toStoredFile({ path, size, chunks }: Rows.TreeFile): StoredFile {
  return { path, size: Number(size), chunks };
}

/** Reads the files of committed trees. */
@Injectable()
export class TreeReader {
  constructor(
    private readonly config: Config,
    private readonly blobs: BlobStore,
  ) {}

  async readManifest(
    project: ProjectScope,
    tree: Pick<Rows.Tree, 'manifestChunks'>,
  ): Promise<Uint8Array> {
    return assemble(tree.manifestChunks, await this.blobs.read(project, tree.manifestChunks));
  }

  async listFiles(
    project: ProjectScope,
    tree: Pick<Rows.Tree, 'manifestChunks'>,
  ): Promise<ManifestFile[]> {
    return decodeManifest(await this.readManifest(project, tree));
  }

  /** The same for several trees, whose manifests are fetched together. */
  async listFilesOfAll(
    project: ProjectScope,
    trees: readonly Pick<Rows.Tree, 'manifestChunks'>[],
  ): Promise<ManifestFile[][]> {
    const digests = trees.flatMap(({ manifestChunks }) => manifestChunks);
    const contents = await this.blobs.read(project, digests);
    return trees.map(({ manifestChunks }) => decodeManifest(assemble(manifestChunks, contents)));
  }

  /** The files as the format readers take them. */
  sourceOf(
    project: ProjectScope,
    files: readonly StoredFile[],
    blobs: BlobReader = this.blobs,
  ): FileSource {
    const byPath = new Map(files.map((file) => [file.path, file]));
    return {
      files,
      limits: this.config.limits,
      sha256,
      stream: (path, { start, end }) =>
        this.stream(project, mustGet(byPath, path), { start, end: end - 1 }, blobs),
      read: async (paths) => {
        const wanted = paths.map((path) => mustGet(byPath, path));
        freeCopiesOf(wanted);
        // A cache would keep a second copy of a large file.
        const contents = await (wanted.some(isLargeFile) ? this.blobs : blobs).read(
          project,
          wanted.flatMap(({ chunks }) => chunks),
        );
        const read = new Map(wanted.map(({ path, chunks }) => [path, assemble(chunks, contents)]));
        contents.clear();
        freeCopiesOf(wanted);
        return read;
      },
    };
  }

  /** For many small reads in these folders. The small files of `ahead` are fetched now, together. */
  async cachedSourcesOf(
    project: ProjectScope,
    folders: readonly { files: readonly StoredFile[]; ahead: readonly StoredFile[] }[],
  ): Promise<FileSource[]> {
    const cache = new BlobCache(this.blobs);
    const wanted = folders
      .flatMap(({ ahead }) => ahead)
      .filter(({ size }) => size <= MAX_AHEAD_BYTES);
    const [fitting = []] = batches(wanted, { maxWeight: CACHE_BYTES, weigh: ({ size }) => size });
    await cache.read(
      project,
      fitting.flatMap(({ chunks }) => chunks),
    );
    return folders.map(({ files }) => this.sourceOf(project, files, cache));
  }

  /** A purged file counts as absent. */
  async loadRecords(project: ProjectScope, files: readonly StoredFile[]): Promise<RecordSet> {
    try {
      return await RecordSet.load(this.sourceOf(project, files), files);
    } catch (error) {
      if (!(error instanceof AppError) || error.code !== 'file_purged') throw error;
      const known = await this.blobs.locate(
        project,
        files.flatMap(({ chunks }) => chunks),
      );
      const left = files.filter(({ chunks }) =>
        chunks.every((digest) => isStored(mustGet(known, digest))),
      );
      return RecordSet.load(this.sourceOf(project, left), left);
    }
  }

  async *stream(
    project: ProjectScope,
    file: StoredFile,
    { start, end }: ByteRange,
    blobs: BlobReader = this.blobs,
  ): AsyncGenerator<Uint8Array> {
    const first = Math.floor(start / CHUNK_BYTES);
    const wanted = file.chunks.slice(first, Math.floor(end / CHUNK_BYTES) + 1);
    let offset = first * CHUNK_BYTES;
    for (const digests of batches(wanted, { maxItems: CHUNKS_AT_ONCE })) {
      const contents = await blobs.read(project, digests);
      for (const digest of digests) {
        yield mustGet(contents, digest).subarray(Math.max(start - offset, 0), end + 1 - offset);
        offset += CHUNK_BYTES;
      }
    }
  }
}

function assemble(
  chunks: readonly string[],
  contents: ReadonlyMap<string, Uint8Array>,
): Uint8Array {
  const parts = chunks.map((digest) => mustGet(contents, digest));
  return parts.length === 1 && parts[0] ? parts[0] : concatBytes(parts);
}
