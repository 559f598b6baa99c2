import { Injectable } from '@nestjs/common';
import { type Principal, readProject } from '#identity';
import { isUuid, newestFirst, Prisma, type Rows, type Tx } from '#platform';
import {
  type Agent,
  type AgentParams,
  type Branch,
  type BranchParams,
  type BranchQuery,
  FORMER_HEAD,
  notFound,
  type Page,
} from '#protocol';
import { keepAsBranch } from '../commit/commit-agent.js';
import { lockProject } from '../commit/project-lock.js';
import { presentProvenance } from '../commit/provenance.js';
import { requireMayOverride } from '../commit/require-may-override.js';
import { scopeOf, WITH_HEAD, WITH_TREE } from './agent-rows.js';
import { AgentsService, presentAgent } from './agents.service.js';

const WITH_TREES = { version: WITH_TREE, profiles: WITH_TREE } as const;

@Injectable()
export class BranchesService {
  constructor(private readonly agents: AgentsService) {}

  list(caller: Principal, params: AgentParams, query: BranchQuery): Promise<Page<Branch>> {
    return this.agents.within(caller, params, async (tx, agent) => {
      const latest = query.latest ? await listLatestUploads(tx, agent.id) : undefined;
      const paging = newestFirst(query);
      const where = { agentId: agent.id, name: query.name, id: { in: latest } };
      const rows = await tx.branch.findMany({ ...paging.select(where), include: WITH_TREES });
      return paging.toPage(rows, present);
    });
  }

  /** Makes a branch the head. The old head becomes a branch, so that it can be promoted back. */
  promote(caller: Principal, params: BranchParams): Promise<Agent> {
    const named = isUuid(params.branch)
      ? [{ id: params.branch }, { name: params.branch }]
      : [{ name: params.branch }];
    return this.agents.within(caller, params, async (tx, agent) => {
      requireMayOverride(caller, await readProject(tx, agent.projectId));
      await lockProject(tx, scopeOf(agent));
      const branch = await tx.branch.findFirst({
        where: { agentId: agent.id, OR: named },
        orderBy: { id: 'desc' },
      });
      if (!branch) throw notFound('branch');
      await keepFormerHead(tx, agent.id, branch);
      await tx.branch.update({ where: { id: branch.id }, data: { promotedAt: new Date() } });
      const data = { headVersionId: branch.versionId, headProfilesId: branch.profilesId };
      return presentAgent(
        await tx.agent.update({ where: { id: agent.id }, data, include: WITH_HEAD }),
      );
    });
  }
}

async function listLatestUploads(tx: Tx, agentId: string): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT ON (name) id FROM branches WHERE agent_id = ${agentId}::uuid
    ORDER BY name, id DESC`;
  return rows.map(({ id }) => id);
}

async function keepFormerHead(tx: Tx, agentId: string, promoted: Rows.Branch): Promise<void> {
  // Read under the project's lock: a sync may have moved the head a moment ago.
  const agent = await tx.agent.findUniqueOrThrow({ where: { id: agentId }, include: WITH_HEAD });
  const { headVersion: version, headProfiles: profiles } = agent;
  if (!version || !profiles) return;
  if (version.id === promoted.versionId && profiles.id === promoted.profilesId) return;
  const { git, uploaded_by: uploadedBy } = presentProvenance(version);
  await keepAsBranch(
    tx,
    agent,
    {
      name: `${FORMER_HEAD}${version.number}.${profiles.number}`,
      reason: 'conflict',
      versionId: version.id,
      profilesId: profiles.id,
    },
    { git: git ?? Prisma.DbNull, uploadedBy },
  );
}

function present(row: Prisma.BranchGetPayload<{ include: typeof WITH_TREES }>): Branch {
  return {
    id: row.id,
    name: row.name,
    reason: row.reason,
    version: row.version.number,
    profile_revision: row.profiles.number,
    trees: { definitions: row.version.tree.digest, profiles: row.profiles.tree.digest },
    ...presentProvenance(row),
    created_at: row.createdAt.toISOString(),
    promoted_at: row.promotedAt?.toISOString() ?? null,
  };
}
