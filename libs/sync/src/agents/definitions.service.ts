import { Injectable } from '@nestjs/common';
import { valueOf } from '#core';
import type { Principal } from '#identity';
import { containing, pageBy, type Rows } from '#platform';
import {
  type AgentParams,
  type AtVersion,
  type Definition,
  type DefinitionDetail,
  type DefinitionParams,
  type FileEntry,
  mustGet,
  notFound,
  type Page,
  type ScenarioQuery,
  TreePath,
} from '#protocol';
import { presentFile } from '../files/files.service.js';
import { toStoredFile, TreeReader } from '../trees/tree-reader.js';
import { findRevision, scopeOf } from './agent-rows.js';
import { AgentsService } from './agents.service.js';

const PART_OF = { feature: 'definitions', scenario: 'definitions', profile: 'profiles' } as const;
type Kind = keyof typeof PART_OF;

/** An agent's features, scenarios and profiles. */
@Injectable()
export class DefinitionsService {
  constructor(
    private readonly agents: AgentsService,
    private readonly reader: TreeReader,
  ) {}

  list(
    caller: Principal,
    kind: Kind,
    params: AgentParams,
    query: ScenarioQuery,
  ): Promise<Page<Definition>> {
    const { q, tag } = query;
    return this.agents.within(caller, params, async (tx, agent) => {
      const revision = await findRevision(tx, agent, PART_OF[kind], query.version);
      if (!revision) return { items: [], next_cursor: null };
      const paging = pageBy(query, 'path', 'asc', TreePath);
      const where = {
        revisionId: revision.id,
        kind,
        featureId: query.feature,
        class: query.class,
        category: query.category,
        tags: tag === undefined ? undefined : { has: tag },
        OR: q === undefined ? undefined : [{ localId: containing(q) }, { title: containing(q) }],
      };
      const rows = await tx.definition.findMany(paging.select(where));
      const files = await tx.treeFile.findMany({
        where: { treeId: revision.treeId, path: { in: rows.map(({ path }) => path) } },
      });
      const entries = new Map(files.map((file) => [file.path, presentFile(revision.tree, file)]));
      return paging.toPage(rows, (row) => present(row, mustGet(entries, row.path)));
    });
  }

  async get(
    caller: Principal,
    kind: Kind,
    params: DefinitionParams,
    { version }: AtVersion,
  ): Promise<DefinitionDetail> {
    const { project, summary, file } = await this.agents.within(
      caller,
      params,
      async (tx, agent) => {
        const revision = await findRevision(tx, agent, PART_OF[kind], version);
        if (!revision) throw notFound(kind);
        const row = await tx.definition.findFirst({
          where: { revisionId: revision.id, kind, localId: params.id },
          orderBy: { path: 'asc' },
        });
        if (!row) throw notFound(kind);
        const stored = await tx.treeFile.findUniqueOrThrow({
          where: { treeId_path: { treeId: revision.treeId, path: row.path } },
        });
        return {
          project: scopeOf(agent),
          summary: present(row, presentFile(revision.tree, stored)),
          file: toStoredFile(stored),
        };
      },
    );
    const records = await this.reader.loadRecords(project, [file]);
    return { ...summary, definition: valueOf(records.fields(file.path)) };
  }
}

function present(row: Rows.Definition, file: FileEntry): Definition {
  return {
    local_id: row.localId,
    title: row.title,
    feature_id: row.featureId,
    class: row.class,
    category: row.category,
    tags: row.tags,
    content_digest: row.contentDigest,
    file,
  };
}
