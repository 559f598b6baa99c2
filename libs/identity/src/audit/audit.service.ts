import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import {
  containing,
  Database,
  isUuid,
  newestFirst,
  type Prisma,
  type Rows,
  startingWith,
  type Tx,
} from '#platform';
import {
  AuditEvent,
  type AuditExportQuery,
  type AuditFilter,
  type AuditQuery,
  MAX_PAGE_SIZE,
  type Page,
} from '#protocol';
import type { Principal } from '../access/principal.js';
import { ProjectsService } from '../projects/projects.service.js';
import { AUDIT_FORMATS } from './audit-formats.js';

@Injectable()
export class AuditService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
  ) {}

  list(caller: Principal, query: AuditQuery): Promise<Page<AuditEvent>> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const projectId = query.project && (await this.findProjectId(tx, caller, query.project));
      const paging = newestFirst(query);
      const where = { ...matching(query), projectId };
      const rows = await tx.auditEvent.findMany(paging.select(where));
      return paging.toPage(rows, present);
    });
  }

  /** A page at a time, so that neither memory nor a transaction is held for a slow reader. */
  async export(caller: Principal, { format, ...filter }: AuditExportQuery): Promise<Readable> {
    const { header, write } = AUDIT_FORMATS[format];
    const read = (cursor?: string): Promise<Page<AuditEvent>> =>
      this.list(caller, { ...filter, limit: MAX_PAGE_SIZE, cursor });
    // Read before the answer starts, so that a refusal still has its status.
    let page = await read();
    async function* chunks(): AsyncIterable<string> {
      yield header + write(page.items);
      while (page.next_cursor !== null) {
        page = await read(page.next_cursor);
        yield write(page.items);
      }
    }
    return Readable.from(chunks(), { objectMode: false });
  }

  /** The log outlasts a project. One that exists comes before a deleted one of the same name. */
  private async findProjectId(tx: Tx, caller: Principal, id: string): Promise<string> {
    const deletion = await tx.auditEvent.findFirst({
      where: { action: 'project.delete', ...(isUuid(id) ? { targetId: id } : { targetName: id }) },
      orderBy: { id: 'desc' },
    });
    const isGone = deletion && (await tx.project.count({ where: { localId: id } })) === 0;
    return isGone ? deletion.targetId : (await this.projects.require(tx, caller, id)).id;
  }
}

function matching(filter: AuditFilter): Prisma.AuditEventWhereInput {
  const { q, action, actor, target, since, until } = filter;
  const either = (...options: Prisma.AuditEventWhereInput[]): Prisma.AuditEventWhereInput => ({
    OR: options,
  });
  return {
    actorKind: filter.actor_kind,
    at: { gte: since && new Date(since), lt: until && new Date(until) },
    AND: [
      q
        ? either(
            { action: containing(q) },
            { actorName: containing(q) },
            { targetName: containing(q) },
          )
        : {},
      action ? either({ action }, { action: startingWith(`${action}.`) }) : {},
      actor ? either({ actorId: actor }, { actorName: { in: [actor, actor.toLowerCase()] } }) : {},
      target
        ? either({ targetId: target }, { targetName: { in: [target, target.toLowerCase()] } })
        : {},
    ],
  };
}

function present(row: Rows.AuditEvent): AuditEvent {
  return AuditEvent.parse({
    id: row.id,
    at: row.at.toISOString(),
    action: row.action,
    actor: { kind: row.actorKind, id: row.actorId, name: row.actorName },
    target: { type: row.targetType, id: row.targetId, name: row.targetName },
    project_id: row.projectId,
    details: row.details,
    address: row.address,
    request_id: row.requestId,
  });
}
