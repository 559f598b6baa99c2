import { Injectable } from '@nestjs/common';
import { type Principal, ProjectsService, recordAudit } from '#identity';
import { Database, newestFirst, type Rows, type Tx } from '#platform';
import {
  Actor,
  AppError,
  type Page,
  type PageQuery,
  type Purge,
  type Purged,
  type PurgeReach,
  type PurgeRequest,
} from '#protocol';
import {
  addPurge,
  findPurge,
  listPurges,
  lockForErasing,
  type ProjectScope,
  requirePurgeable,
  TreeReader,
} from '#sync';
import { queueCollection } from '../collect/collect.job.js';
import { LONG_TRANSACTION_MS } from '../time.js';
import { findAffected } from './find-affected.js';
import { purgeDerived } from './purge-derived.js';

@Injectable()
export class PurgeService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly reader: TreeReader,
  ) {}

  list(caller: Principal, projectId: string, query: PageQuery): Promise<Page<Purge>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const rows = await listPurges(tx, project.id, query);
      return newestFirst(query).toPage(rows, present);
    });
  }

  async purge(caller: Principal, projectId: string, request: PurgeRequest): Promise<Purged> {
    const project = await this.projects.open(caller, projectId);
    const work = (tx: Tx): Promise<Purged> => this.purgeIn(tx, caller, project, request);
    return this.db.inTenant(project.orgId, work, LONG_TRANSACTION_MS);
  }

  private async purgeIn(
    tx: Tx,
    caller: Principal,
    project: ProjectScope,
    request: PurgeRequest,
  ): Promise<Purged> {
    const projectId = project.id;
    const { tree, path, reason } = request;
    if (!request.dry_run) await lockForErasing(tx, project);
    const { size, chunks } = await requirePurgeable(tx, project, request);
    const affected = await findAffected(tx, project, chunks);
    if (request.dry_run) return { purge: null, reach: affected.summary };
    const earlier = await findPurge(tx, projectId, chunks);
    if (earlier) return { purge: present(earlier), reach: affected.summary };
    if (!request.force) assertNoSideEffects(affected.summary);

    const row = await addPurge(tx, project, {
      tree,
      path,
      size,
      chunks,
      reason,
      purgedBy: caller.actor,
    });
    await purgeDerived(tx, this.reader, project, affected);
    await queueCollection(tx, project);
    await recordAudit(tx, caller, {
      action: 'file.purge',
      target: { type: 'file', id: row.id, name: path },
      projectId,
      details: { tree, size: Number(size), chunks, reason, ...affected.summary },
    });
    return { purge: present(row), reach: affected.summary };
  }
}

function assertNoSideEffects({ baselines, other_files: others }: PurgeReach): void {
  const causes = [
    ...baselines.map((id) => `The run ${id} has it, and would no longer be a baseline.`),
    ...(others > 0 ? [`Other files share a chunk with it, and would be lost too: ${others}.`] : []),
  ];
  if (causes.length > 0) throw new AppError('evidence_pinned', causes.join(' '));
}

function present(row: Rows.Purge): Purge {
  return {
    id: row.id,
    tree: row.tree,
    path: row.path,
    size: Number(row.size),
    chunks: row.chunks,
    reason: row.reason,
    purged_by: Actor.parse(row.purgedBy),
    purged_at: row.createdAt.toISOString(),
    erased_at: row.erasedAt?.toISOString() ?? null,
  };
}
