import { Injectable } from '@nestjs/common';
import { valueOf } from '#core';
import { AGENT_FILE, COVERAGE_GAPS_FILE, FINDINGS_FILE } from '#formats';
import { type Principal, ProjectsService, selectProjectId } from '#identity';
import { containing, Database, firstByEitherId, pageBy, Prisma, type Tx } from '#platform';
import {
  type Agent,
  type AgentDetail,
  type AgentParams,
  type AgentQuery,
  Name,
  notFound,
  type Page,
} from '#protocol';
import { toStoredFile, TreeReader } from '../trees/tree-reader.js';
import { type AgentWithHead, requireAgent, scopeOf, treesOf, WITH_HEAD } from './agent-rows.js';

export interface LocatedAgent {
  id: string;
  localId: string;
  projectId: string;
  headVersionId: string | null;
}

@Injectable()
export class AgentsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly reader: TreeReader,
  ) {}

  /** Runs work in the caller's tenant, on an agent that the caller may see. */
  within<T>(
    caller: Principal,
    params: AgentParams,
    work: (tx: Tx, agent: AgentWithHead) => Promise<T>,
  ): Promise<T> {
    return this.projects.within(caller, params.project, async (tx, project) =>
      work(tx, await requireAgent(tx, project, params.agent)),
    );
  }

  /** The same check, with no transaction left open. */
  async locate(caller: Principal, params: AgentParams): Promise<LocatedAgent> {
    const [agent] = await this.db.query<LocatedAgent | { id: null }>(
      caller.orgId,
      Prisma.sql`
        SELECT agent.* FROM (${selectProjectId(caller, params.project)}) project
        LEFT JOIN LATERAL (
          SELECT id, local_id AS "localId", project_id AS "projectId",
                 head_version_id AS "headVersionId"
          FROM agents WHERE project_id = project.id AND ${firstByEitherId(params.agent)}
        ) agent ON true`,
    );
    if (!agent) throw notFound('project');
    if (agent.id === null) throw notFound('agent');
    return agent;
  }

  list(caller: Principal, projectId: string, query: AgentQuery): Promise<Page<Agent>> {
    const { q } = query;
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = pageBy(query, 'localId', 'asc', Name);
      const where = {
        projectId: project.id,
        OR:
          q === undefined
            ? undefined
            : [{ localId: containing(q) }, { headVersion: { agentName: containing(q) } }],
      };
      const rows = await tx.agent.findMany({ ...paging.select(where), include: WITH_HEAD });
      return paging.toPage(rows, presentAgent);
    });
  }

  async get(caller: Principal, params: AgentParams): Promise<AgentDetail> {
    const { agent, files } = await this.within(caller, params, async (tx, found) => {
      const treeIds = [found.headVersion, found.headProfiles].flatMap((head) => head?.treeId ?? []);
      const where = {
        treeId: { in: treeIds },
        path: { in: [AGENT_FILE, FINDINGS_FILE, COVERAGE_GAPS_FILE] },
      };
      return { agent: found, files: await tx.treeFile.findMany({ where }) };
    });
    const records = await this.reader.loadRecords(scopeOf(agent), files.map(toStoredFile));
    return {
      ...presentAgent(agent),
      definition: valueOf(records.parse(AGENT_FILE)),
      findings: valueOf(records.parse(FINDINGS_FILE)),
      coverage_gaps: valueOf(records.parse(COVERAGE_GAPS_FILE)),
    };
  }
}

export function presentAgent(agent: AgentWithHead): Agent {
  const { headVersion, headProfiles } = agent;
  return {
    id: agent.id,
    local_id: agent.localId,
    name: headVersion?.agentName ?? null,
    path: agent.path,
    version: headVersion?.number ?? null,
    profile_revision: headProfiles?.number ?? null,
    trees: treesOf(agent),
    features: headVersion?.features ?? 0,
    scenarios: headVersion?.scenarios ?? 0,
    profiles: headProfiles?.profiles ?? 0,
    created_at: agent.createdAt.toISOString(),
  };
}
