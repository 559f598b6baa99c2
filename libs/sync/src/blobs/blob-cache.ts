import { LRUCache } from 'lru-cache';
import { MIB } from '#protocol';
import type { ProjectScope } from '../scope.js';
import type { BlobStore } from './blob-store.js';

export const CACHE_BYTES = 32 * MIB;

export type BlobReader = Pick<BlobStore, 'read'>;

/** For one piece of work in one project. Kept any longer, it would outlive a purge. */
export class BlobCache implements BlobReader {
  private readonly kept = new LRUCache<string, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (bytes) => Math.max(bytes.length, 1),
  });

  constructor(private readonly store: BlobReader) {}

  async read(project: ProjectScope, digests: readonly string[]): Promise<Map<string, Uint8Array>> {
    const found = new Map<string, Uint8Array>();
    for (const digest of digests) {
      const bytes = this.kept.get(digest);
      if (bytes) found.set(digest, bytes);
    }
    const missing = digests.filter((digest) => !found.has(digest));
    for (const [digest, bytes] of await this.store.read(project, missing)) {
      this.kept.set(digest, bytes);
      found.set(digest, bytes);
    }
    return found;
  }
}
