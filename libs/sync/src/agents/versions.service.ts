import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Principal } from '#identity';
import { pageBy, type Rows } from '#platform';
import {
  type AgentParams,
  Ordinal,
  type Page,
  type PageQuery,
  type ProfileRevision,
  type Version,
  type VersionParams,
  Warning,
} from '#protocol';
import { presentProvenance } from '../commit/provenance.js';
import { requireRevision, type RevisionWithTree, WITH_TREE } from './agent-rows.js';
import { AgentsService } from './agents.service.js';

@Injectable()
export class VersionsService {
  constructor(private readonly agents: AgentsService) {}

  listVersions(caller: Principal, params: AgentParams, query: PageQuery): Promise<Page<Version>> {
    return this.list(caller, params, query, 'definitions', presentVersion);
  }

  listProfileRevisions(
    caller: Principal,
    params: AgentParams,
    query: PageQuery,
  ): Promise<Page<ProfileRevision>> {
    return this.list(caller, params, query, 'profiles', (agent, row) => ({
      ...presentRevision(agent, row),
      profiles: row.profiles,
    }));
  }

  getVersion(caller: Principal, params: VersionParams): Promise<Version> {
    return this.agents.within(caller, params, async (tx, agent) =>
      presentVersion(agent, await requireRevision(tx, agent, 'definitions', params.version)),
    );
  }

  private list<T>(
    caller: Principal,
    params: AgentParams,
    query: PageQuery,
    part: Rows.AgentPart,
    present: (agent: Rows.Agent, row: RevisionWithTree) => T,
  ): Promise<Page<T>> {
    return this.agents.within(caller, params, async (tx, agent) => {
      const paging = pageBy(query, 'number', 'desc', Ordinal);
      const where = { agentId: agent.id, part };
      const rows = await tx.agentRevision.findMany({ ...paging.select(where), ...WITH_TREE });
      return paging.toPage(rows, (row) => present(agent, row));
    });
  }
}

function presentRevision(
  agent: Rows.Agent,
  row: RevisionWithTree,
): Omit<ProfileRevision, 'profiles'> {
  return {
    number: row.number,
    tree: row.tree.digest,
    is_head: row.id === agent.headVersionId || row.id === agent.headProfilesId,
    redacted: row.tree.redacted,
    warnings: z.array(Warning).parse(row.warnings),
    ...presentProvenance(row),
    created_at: row.createdAt.toISOString(),
  };
}

function presentVersion(agent: Rows.Agent, row: RevisionWithTree): Version {
  return { ...presentRevision(agent, row), features: row.features, scenarios: row.scenarios };
}
