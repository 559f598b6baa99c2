import { Injectable } from '@nestjs/common';
import {
  byEitherId,
  containing,
  Database,
  pageBy,
  preferHostedId,
  Prisma,
  type Rows,
  type Tx,
} from '#platform';
import {
  AppError,
  Name,
  type NewProject,
  notFound,
  type Page,
  type Project,
  type ProjectChanges,
  type ProjectQuery,
} from '#protocol';
import { type Principal, requirePermission } from '../access/principal.js';
import { type AuditEntry, describeChanges, recordAudit } from '../audit/record-audit.js';
import { selectProjectId, visibleProjects } from './visible-projects.js';

@Injectable()
export class ProjectsService {
  constructor(private readonly db: Database) {}

  /** Runs work in the caller's tenant, on a project that the caller may see. */
  within<T>(
    caller: Principal,
    projectId: string,
    work: (tx: Tx, project: Rows.Project) => Promise<T>,
  ): Promise<T> {
    return this.db.inTenant(caller.orgId, async (tx) =>
      work(tx, await this.require(tx, caller, projectId)),
    );
  }

  /** The same check, for work that is mostly outside the database. */
  async open(caller: Principal, projectId: string): Promise<Rows.Project> {
    const [project] = await this.db.query<Rows.Project>(
      caller.orgId,
      Prisma.sql`
        SELECT id, org_id AS "orgId", local_id AS "localId", name, restricted,
               default_branch AS "defaultBranch", created_at AS "createdAt"
        FROM projects WHERE id = (${selectProjectId(caller, projectId)})`,
    );
    if (!project) throw notFound('project');
    return project;
  }

  async get(caller: Principal, projectId: string): Promise<Project> {
    return present(await this.open(caller, projectId));
  }

  async list(caller: Principal, query: ProjectQuery): Promise<Page<Project>> {
    const { q } = query;
    const paging = pageBy(query, 'localId', 'asc', Name);
    const where = {
      AND: visibleProjects(caller),
      OR: q === undefined ? undefined : [{ localId: containing(q) }, { name: containing(q) }],
    };
    const rows = await this.db.inTenant(caller.orgId, (tx) =>
      tx.project.findMany(paging.select(where)),
    );
    return paging.toPage(rows, present);
  }

  ensure(caller: Principal, { local_id: localId, name = localId }: NewProject): Promise<Project> {
    const { orgId } = caller;
    return this.db.inTenant(orgId, async (tx) => {
      const created = await tx.project.createMany({
        data: { orgId, localId, name },
        skipDuplicates: true,
      });
      const project = await tx.project.findFirst({
        where: { localId, AND: visibleProjects(caller) },
      });
      if (!project) {
        throw new AppError(
          'forbidden',
          'A project with this id exists, and is restricted to its members.',
        );
      }
      if (created.count > 0) {
        await recordAudit(tx, caller, { action: 'project.create', ...aboutProject(project) });
      }
      return present(project);
    });
  }

  update(caller: Principal, projectId: string, changes: ProjectChanges): Promise<Project> {
    const { name, default_branch: defaultBranch, restricted } = changes;
    return this.within(caller, projectId, async (tx, before) => {
      if (restricted !== undefined) requirePermission(caller, 'member:manage');
      const after = await tx.project.update({
        where: { id: before.id },
        data: { name, defaultBranch, restricted },
      });
      const details = describeChanges(present(before), present(after));
      if (Object.keys(details).length > 0) {
        await recordAudit(tx, caller, {
          action: 'project.update',
          ...aboutProject(after),
          details,
        });
      }
      return present(after);
    });
  }

  /** The same check, for a row that was found by its own id and names its project. */
  async require(tx: Tx, caller: Principal, id: string): Promise<Rows.Project> {
    const where = { AND: [visibleProjects(caller), byEitherId(id)] };
    const project = preferHostedId(await tx.project.findMany({ where }), id);
    if (!project) throw notFound('project');
    return project;
  }

  /** The hosted ids of projects that the caller names, and may see. */
  async requireAll(tx: Tx, caller: Principal, ids: readonly string[]): Promise<string[]> {
    const found = new Set<string>();
    for (const id of ids) found.add((await this.require(tx, caller, id)).id);
    return [...found];
  }

  /** For a list that spans projects. Null when the caller sees every project of the org. */
  async visibleIds(tx: Tx, caller: Principal): Promise<string[] | null> {
    if (caller.projects.pinned === null && caller.projects.asMember === null) return null;
    const rows = await tx.project.findMany({
      where: visibleProjects(caller),
      select: { id: true },
    });
    return rows.map(({ id }) => id);
  }
}

function aboutProject({ id, localId }: Rows.Project): Pick<AuditEntry, 'target' | 'projectId'> {
  return { target: { type: 'project', id, name: localId }, projectId: id };
}

function present(project: Rows.Project): Project {
  return {
    id: project.id,
    local_id: project.localId,
    name: project.name,
    default_branch: project.defaultBranch,
    restricted: project.restricted,
    created_at: project.createdAt.toISOString(),
  };
}
