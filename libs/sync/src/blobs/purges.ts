import { newestFirst, type Rows, type Tx } from '#platform';
import { type Actor, AppError, notFound, type PageQuery, type PurgeRequest } from '#protocol';
import type { ProjectScope } from '../scope.js';
import { noteSweep } from './sweeps.js';

export async function requirePurgeable(
  tx: Tx,
  { id: projectId }: ProjectScope,
  { tree, path }: PurgeRequest,
): Promise<Rows.TreeFile> {
  const file = await tx.treeFile.findFirst({ where: { tree: { projectId, digest: tree }, path } });
  if (!file) throw notFound('file');
  if (file.chunks.length === 0) throw new AppError('not_purgeable', 'The file is empty.');
  if (
    (await tx.tree.count({ where: { projectId, manifestChunks: { hasSome: file.chunks } } })) > 0
  ) {
    throw new AppError('not_purgeable', "The file has the same bytes as a tree's manifest.");
  }
  return file;
}

/** The project's files that have one of these chunks. A copy has exactly these. */
export function listFilesWithChunks(
  tx: Tx,
  project: ProjectScope,
  chunks: string[],
): Promise<{ treeId: string; path: string; isCopy: boolean }[]> {
  return tx.$queryRaw`
    SELECT f.tree_id AS "treeId", f.path, f.chunks = ${chunks}::text[] AS "isCopy"
    FROM trees t JOIN tree_files f ON f.tree_id = t.id
    WHERE t.project_id = ${project.id}::uuid AND f.chunks && ${chunks}::text[]`;
}

/**
 * No read finds the file's chunks from this commit on, and the next collection rewrites their packs.
 * Call `lockForErasing` first.
 */
export async function addPurge(
  tx: Tx,
  project: ProjectScope,
  file: Pick<Rows.Purge, 'tree' | 'path' | 'size' | 'chunks' | 'reason'> & { purgedBy: Actor },
): Promise<Rows.Purge> {
  const { id: projectId, orgId } = project;
  const purge = await tx.purge.create({ data: { ...file, orgId, projectId } });
  const where = { projectId, digest: { in: file.chunks.map((hex) => Buffer.from(hex, 'hex')) } };
  await tx.pack.updateMany({ where: { projectId, blobs: { some: where } }, data: { stale: true } });
  await tx.blob.updateMany({ where, data: { packId: null, unusedSince: null } });
  await noteSweep(tx, project);
  return purge;
}

export function findPurge(tx: Tx, projectId: string, chunks: string[]): Promise<Rows.Purge | null> {
  return tx.purge.findFirst({ where: { projectId, chunks: { equals: chunks } } });
}

export function listPurges(tx: Tx, projectId: string, query: PageQuery): Promise<Rows.Purge[]> {
  return tx.purge.findMany(newestFirst(query).select({ projectId }));
}

/** Those whose bytes may still be in a pack. */
export function listUnerasedPurges(tx: Tx, projectId: string): Promise<{ id: string }[]> {
  return tx.purge.findMany({ where: { projectId, erasedAt: null }, select: { id: true } });
}

export async function markErased(tx: Tx, purges: readonly { id: string }[]): Promise<void> {
  const where = { id: { in: purges.map(({ id }) => id) } };
  await tx.purge.updateMany({ where, data: { erasedAt: new Date() } });
}
