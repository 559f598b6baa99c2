import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Span } from '#core';
import { type FileEntry, parseExactJson } from '#protocol';
import { ApiError, fetchOk } from '../api/client';
import { queryClient } from '../api/queries';
import { IS_LOCAL, onServer } from '../shell/environment';

/** Starts the key of every query whose answer holds a file's content, so that a purge clears it. */
export const FILE_KEY = 'file';

const PURGE_CHECK_MS = 30_000;

/** Reads a file, or a span of it, and keeps only what `read` makes of the bytes. `key` names that. */
export function useFile<T>(
  file: FileEntry,
  key: unknown,
  read: (bytes: Uint8Array) => T,
  span?: Span,
): UseQueryResult<T> {
  return useQuery({
    queryKey: [FILE_KEY, file.url, key, span],
    // The address holds the tree's digest, so the content never changes.
    staleTime: 'static',
    // Someone else may purge the file, so nothing is kept that is not on show.
    gcTime: 0,
    async queryFn({ signal }) {
      const isPart = span !== undefined && (span.start > 0 || span.end < file.size);
      const headers = isPart ? { range: `bytes=${span.start}-${span.end - 1}` } : undefined;
      // Evidence may hold a secret that is purged later, so none is left on the reader's disk.
      const request = new Request(onServer(file.url), { headers, signal, cache: 'no-store' });
      const response = await fetchOk(request);
      const bytes = new Uint8Array(await response.arrayBuffer());
      return read(isPart && response.status !== 206 ? bytes.subarray(span.start, span.end) : bytes);
    },
  });
}

/** Asked again while the file is on show, since it may be purged from another window. */
export function useIsPurged({ url }: FileEntry): boolean {
  const purged = useQuery({
    queryKey: [FILE_KEY, url, 'purged'],
    enabled: !IS_LOCAL,
    staleTime: 0,
    refetchInterval: PURGE_CHECK_MS,
    async queryFn({ signal }) {
      try {
        await fetchOk(new Request(onServer(url), { method: 'HEAD', signal, cache: 'no-store' }));
        return false;
      } catch (error) {
        if (error instanceof ApiError && error.status === 410) return true;
        throw error;
      }
    },
  });
  return purged.data === true;
}

/** After a purge, nothing that was read of any file may stay on show. */
export function forgetFiles(): Promise<void> {
  // Verdicts quote files too, and a page would open on its cached ones.
  queryClient.removeQueries({ type: 'inactive' });
  return queryClient.resetQueries({ queryKey: [FILE_KEY] });
}

export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Null when it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return null;
  }
}
