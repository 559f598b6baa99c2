import { Prisma, type Rows, type Tx } from '#platform';
import { KIB, MIB } from '#protocol';
import { type StoredFile, toStoredFile } from './tree-reader.js';

/** For the joins of later features. */
export const TREES = Prisma.sql`(SELECT id, project_id, digest, redacted, manifest_chunks FROM trees)`;

/** Trees that together weigh no more are read into memory at once. */
export const SMALL_TREES_WEIGHT = 8 * MIB;

/** A tree's bytes, and a KiB for each file. It stops counting files once the tree cannot be small. */
export function weighTree(treeId: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`(
    SELECT coalesce(sum(size + ${KIB}::int), 0)::float8
    FROM (SELECT size FROM tree_files WHERE tree_id = ${treeId}
          LIMIT ${SMALL_TREES_WEIGHT / KIB + 1}::int) files
  )`;
}

/** A relation of the project's own trees and its agents' versions, in the columns of an export. */
export function definitionTreesOf(projectId: string): Prisma.Sql {
  return Prisma.sql`(
    SELECT tree_id AS id, 'project' AS kind, project_id AS owner_id, NULL::int AS number,
           head_since = max(head_since) OVER () AS current, '' AS path, tree_id
    FROM project_trees WHERE project_id = ${projectId}::uuid
    UNION ALL
    SELECT v.id, v.part::text, a.id, v.number, v.id IN (a.head_version_id, a.head_profiles_id),
           a.path, v.tree_id
    FROM agents a JOIN agent_revisions v ON v.agent_id = a.id WHERE a.project_id = ${projectId}::uuid
  )`;
}

export function findTree(tx: Tx, id: string): Promise<Rows.Tree | null> {
  return tx.tree.findUnique({ where: { id } });
}

export async function treeExists(tx: Tx, id: string): Promise<boolean> {
  return (await tx.tree.count({ where: { id } })) > 0;
}

export async function readTreeFile(tx: Tx, treeId: string, path: string): Promise<StoredFile> {
  return toStoredFile(
    await tx.treeFile.findUniqueOrThrow({ where: { treeId_path: { treeId, path } } }),
  );
}

/** A page of a project's trees, in the order of their ids. */
export function listTreesAfter(
  tx: Tx,
  projectId: string,
  after: string | undefined,
  take: number,
): Promise<Rows.Tree[]> {
  return tx.tree.findMany({
    where: { projectId, id: { gt: after } },
    orderBy: { id: 'asc' },
    take,
  });
}

/** Those of the trees that are an agent's version or profiles. */
export function listAgentTrees(tx: Tx, ids: string[]): Promise<Rows.Tree[]> {
  return tx.tree.findMany({ where: { id: { in: ids }, agentRevisions: { some: {} } } });
}

/** Keeps those that an agent or the project still uses. No run or receipt may use any. */
export async function deleteTrees(tx: Tx, ids: readonly string[]): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM trees t WHERE id = ANY (${ids}::uuid[])
      AND NOT EXISTS (SELECT FROM agent_revisions WHERE tree_id = t.id)
      AND NOT EXISTS (SELECT FROM project_trees WHERE tree_id = t.id)`;
}

/** Something that identifies each file's bytes, by its path. */
export async function listFileContents(tx: Tx, treeId: string): Promise<Map<string, string>> {
  const files = await tx.treeFile.findMany({
    where: { treeId },
    select: { path: true, chunks: true },
  });
  return new Map(files.map(({ path, chunks }) => [path, chunks.join()]));
}
