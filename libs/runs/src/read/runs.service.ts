import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Principal, ProjectsService } from '#identity';
import { Database, isUuid, readCursor, type Rows, rowsToFetch, toPage, type Tx } from '#platform';
import {
  type AtRevision,
  type FileEntry,
  type Finding,
  type FindingQuery,
  notFound,
  type Page,
  type PageQuery,
  type Run,
  type RunDetail,
  type RunFileQuery,
  type RunQuery,
} from '#protocol';
import { AgentsService, findAgent, findTree, listTreeFiles } from '#sync';
import { expediteVerification } from '../verify/verify-again.js';
import { presentFinding } from './finding-rows.js';
import { presentRun, presentRunDetail } from './present-run.js';
import {
  listLatestRevisions,
  listRevisionsOf,
  locateRun,
  requireRunDetail,
  treeOf,
} from './run-rows.js';

export type RunRow = Rows.Run & { agent: Rows.Agent; latest: { number: number } | null };
export type RevisionRow = Rows.RunRevision & { tree: Rows.Tree };

/** Whoever calls this checks that the run's project may be seen. */
export async function requireRun(tx: Tx, id: string): Promise<RunRow> {
  const include = { latest: { select: { number: true } } };
  const run = isUuid(id) ? await tx.run.findUnique({ where: { id }, include }) : null;
  const agent = run?.latest ? await findAgent(tx, run.agentId) : null;
  if (!run || !agent) throw notFound('run');
  return { ...run, agent };
}

export async function requireRevision(tx: Tx, run: RunRow, at: AtRevision): Promise<RevisionRow> {
  const where = { runId: run.id, number: at.revision ?? run.latest?.number };
  const revision = await tx.runRevision.findFirst({ where });
  if (!revision) throw notFound('revision');
  const tree = await findTree(tx, revision.treeId);
  // It was deleted between these reads.
  if (!tree) throw notFound('run');
  return { ...revision, tree };
}

@Injectable()
export class RunsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly agents: AgentsService,
  ) {}

  /** Runs work in the caller's tenant, on one revision of a run that the caller may see. */
  within<T>(
    caller: Principal,
    runId: string,
    at: AtRevision,
    work: (tx: Tx, run: RunRow, revision: RevisionRow) => Promise<T> | T,
  ): Promise<T> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const run = await requireRun(tx, runId);
      await this.projects.require(tx, caller, run.projectId);
      return work(tx, run, await requireRevision(tx, run, at));
    });
  }

  async list(caller: Principal, project: string, query: RunQuery): Promise<Page<Run>> {
    const { id: projectId } = await this.projects.open(caller, project);
    const agent =
      query.agent === undefined
        ? undefined
        : await this.agents.locate(caller, { project: projectId, agent: query.agent });
    const scope = { orgId: caller.orgId, projectId, agentId: agent?.id };
    const rows = await listLatestRevisions(this.db, scope, query);
    return toPage(rows, query, (row) => [row.started_at, row.id], presentRun);
  }

  async get(caller: Principal, runId: string, at: AtRevision): Promise<RunDetail> {
    const row = await requireRunDetail(this.db, caller, runId, at);
    // This is how the gate, and every command that needs a run, waits for it.
    if (row.verification === 'pending') {
      await this.db.inTenant(caller.orgId, (tx) => expediteVerification(tx, [row.revision_id]));
    }
    return presentRunDetail(row);
  }

  async listRevisions(caller: Principal, runId: string, query: PageQuery): Promise<Page<Run>> {
    await locateRun(this.db, caller, runId, {});
    const rows = await listRevisionsOf(this.db, { orgId: caller.orgId, id: runId }, query);
    return toPage(rows, query, (row) => row.revision, presentRun);
  }

  listFindings(caller: Principal, runId: string, query: FindingQuery): Promise<Page<Finding>> {
    return this.within(caller, runId, query, async (tx, _, revision) => {
      const rows = await tx.finding.findMany({
        where: {
          revisionId: revision.id,
          level: query.level,
          scenarioId: query.scenario,
          position: { gt: readCursor(query, z.int32()) },
        },
        orderBy: { position: 'asc' },
        take: rowsToFetch(query),
      });
      return toPage(rows, query, (row) => row.position, presentFinding);
    });
  }

  async listFiles(caller: Principal, runId: string, query: RunFileQuery): Promise<Page<FileEntry>> {
    const place = await locateRun(this.db, caller, runId, query);
    return listTreeFiles(this.db, treeOf(caller, place), query);
  }
}
