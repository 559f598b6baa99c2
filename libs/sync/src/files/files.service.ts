import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Principal, ProjectsService } from '#identity';
import {
  allOf,
  Database,
  Prisma,
  readCursor,
  type Rows,
  rowsToFetch,
  toPage,
  type Tx,
} from '#platform';
import {
  AppError,
  type ContentQuery,
  type FileEntry,
  type FileQuery,
  notFound,
  type Page,
  TreePath,
  type TreeParams,
} from '#protocol';
import { chooseRange, inertHeaders, sha256 } from '#protocol/node';
import { loadPurged } from '../blobs/sweeps.js';
import { type StoredFile, toStoredFile, TreeReader } from '../trees/tree-reader.js';

const LAST_CHARACTER = '\u{10ffff}';

type TreeKey = Pick<Rows.Tree, 'id' | 'orgId' | 'projectId' | 'digest'>;

/** The driver gives a bigint as text. */
type FileRow = Pick<Rows.TreeFile, 'path' | 'redacted'> & { size: bigint | string };

export function presentFile(tree: TreeKey, file: FileRow): FileEntry {
  const url = `/v1/projects/${tree.projectId}/trees/${tree.digest}/content?path=${encodeURIComponent(file.path)}`;
  return { path: file.path, size: Number(file.size), redacted: file.redacted, url };
}

export async function requireTree(tx: Tx, projectId: string, digest: string): Promise<Rows.Tree> {
  const tree = await tx.tree.findUnique({ where: { projectId_digest: { projectId, digest } } });
  if (!tree) throw notFound('tree');
  return tree;
}

export function findTreeFiles(
  tx: Tx,
  projectId: string,
  wanted: readonly { treeId: string; path: string }[],
): Promise<(StoredFile & { treeId: string; isPurged: boolean })[]> {
  return tx.$queryRaw`
    SELECT f.tree_id AS "treeId", f.path, size::float8, chunks, chunks && ARRAY(
      SELECT unnest(p.chunks) FROM purges p WHERE p.project_id = ${projectId}::uuid
    ) AS "isPurged"
    FROM (SELECT DISTINCT * FROM unnest(${wanted.map(({ treeId }) => treeId)}::uuid[],
                                        ${wanted.map(({ path }) => path)}::text[]) pairs (tree_id, path)) wanted,
         LATERAL (SELECT * FROM tree_files
                  WHERE tree_id = wanted.tree_id AND path = wanted.path OFFSET 0) f
    ORDER BY f.path`;
}

export async function listTreeFiles(
  db: Database,
  tree: TreeKey,
  query: FileQuery & { paths?: readonly string[] },
): Promise<Page<FileEntry>> {
  const { sql } = Prisma;
  const { prefix } = query;
  const after = readCursor(query, TreePath);
  const conditions = allOf([
    [prefix, sql`path >= ${prefix} AND path < ${prefix} || ${LAST_CHARACTER}`],
    [query.paths, sql`path = ANY (${query.paths})`],
    [after, sql`path > ${after}`],
  ]);
  const rows = await db.query<FileRow>(
    tree.orgId,
    sql`SELECT path, size, redacted FROM tree_files WHERE tree_id = ${tree.id} AND ${conditions}
        ORDER BY path LIMIT ${rowsToFetch(query)}`,
  );
  return toPage(
    rows,
    query,
    (row) => row.path,
    (row) => presentFile(tree, row),
  );
}

@Injectable()
export class FilesService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly reader: TreeReader,
  ) {}

  async list(caller: Principal, params: TreeParams, query: FileQuery): Promise<Page<FileEntry>> {
    const tree = await this.withTree(caller, params, (_, found) => Promise.resolve(found));
    return listTreeFiles(this.db, tree, query);
  }

  async readManifest(caller: Principal, params: TreeParams): Promise<Uint8Array> {
    const tree = await this.withTree(caller, params, (_, found) => Promise.resolve(found));
    return this.reader.readManifest({ id: tree.projectId, orgId: tree.orgId }, tree);
  }

  async send(
    caller: Principal,
    params: TreeParams,
    query: ContentQuery,
    reply: FastifyReply,
  ): Promise<void> {
    const { project, file } = await this.withTree(caller, params, async (tx, tree) => {
      const row = await tx.treeFile.findUnique({
        where: { treeId_path: { treeId: tree.id, path: query.path } },
      });
      if (!row) throw notFound('file');
      const scope = { id: tree.projectId, orgId: tree.orgId };
      // Before the tag is compared, or a browser would go on showing its cached copy.
      const isPurged = await loadPurged(tx, scope);
      if (isPurged(row)) throw new AppError('file_purged', 'The file has been purged.');
      return { project: scope, file: toStoredFile(row) };
    });
    const { headers, method } = reply.request;
    const etag = `"${sha256(file.chunks.join())}"`;
    // A list of tags counts, and so does one that a compressing proxy has marked as weak.
    if (headers['if-none-match']?.includes(etag)) {
      return reply.status(304).header('etag', etag).send();
    }

    const isRangeCurrent = (headers['if-range'] ?? etag) === etag;
    const asked = chooseRange(file.size, isRangeCurrent ? headers.range : undefined);
    if (asked === 'unsatisfiable') {
      reply.header('content-range', `bytes */${file.size}`);
      throw new AppError('range_not_satisfiable', `The file has ${file.size} bytes.`);
    }
    const range = asked === 'whole' ? { start: 0, end: file.size - 1 } : asked;
    const body =
      method === 'HEAD'
        ? Readable.from([])
        : await primed(this.reader.stream(project, file, range));
    if (asked !== 'whole') {
      reply.status(206).header('content-range', `bytes ${range.start}-${range.end}/${file.size}`);
    }
    return reply
      .headers({ ...inertHeaders(file.path, query.download === true), etag })
      .header('content-length', range.end + 1 - range.start)
      .send(body);
  }

  private withTree<T>(
    caller: Principal,
    params: TreeParams,
    work: (tx: Tx, tree: Rows.Tree) => Promise<T>,
  ): Promise<T> {
    return this.projects.within(caller, params.project, async (tx, project) =>
      work(tx, await requireTree(tx, project.id, params.tree)),
    );
  }
}

/** Reads the first piece before any header is set, so that a failing store gives a clean error. */
async function primed(pieces: AsyncGenerator<Uint8Array>): Promise<Readable> {
  const first = await pieces.next();
  async function* all(): AsyncGenerator<Uint8Array> {
    if (!first.done) yield first.value;
    yield* pieces;
  }
  return Readable.from(all(), { objectMode: false });
}
