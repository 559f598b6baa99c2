import { Injectable } from '@nestjs/common';
import { type Idempotency, once, type Principal, ProjectsService, recordAudit } from '#identity';
import { newestFirst } from '#platform';
import {
  type NewRetirements,
  type Page,
  type PageQuery,
  type Retirement,
  Retirements,
} from '#protocol';
import { listProjectAgents } from '#sync';
import { DefaultBranch } from '../baseline/default-branch.js';
import { requireOnlyAgent } from '../only-agent.js';
import { listDefinitions, presentRetirement } from './retirement-rows.js';

@Injectable()
export class RetirementsService {
  constructor(private readonly projects: ProjectsService) {}

  list(caller: Principal, projectId: string, query: PageQuery): Promise<Page<Retirement>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = newestFirst(query);
      const rows = await tx.scenarioRetirement.findMany(paging.select({ projectId: project.id }));
      return paging.toPage(rows, presentRetirement);
    });
  }

  /** The agent and the scenario may be known only to git, so neither has to be stored here. */
  retire(
    caller: Principal,
    projectId: string,
    { agent: named, scenario_ids: ids, reason }: NewRetirements,
    key: Idempotency,
  ): Promise<Retirements> {
    return this.projects.within(caller, projectId, (tx, project) =>
      once(tx, caller, key, Retirements, async () => {
        const agents = await listProjectAgents(tx, project.id);
        const agent = named ?? requireOnlyAgent(agents);
        const stored = agents.find(({ localId }) => localId === agent);
        const definitions = await listDefinitions(
          stored ? await DefaultBranch.open(tx, stored) : null,
        );
        const rows = await tx.scenarioRetirement.createManyAndReturn({
          data: [...new Set(ids)].map((scenarioId) => ({
            orgId: project.orgId,
            projectId: project.id,
            agent,
            scenarioId,
            definitionDigest: definitions.get(scenarioId),
            reason,
            approver: caller.actor,
          })),
        });
        await recordAudit(tx, caller, {
          action: 'scenario.retire',
          target: { type: 'agent', id: stored?.id ?? agent, name: agent },
          projectId: project.id,
          details: { scenario_ids: ids, reason },
        });
        return { retired: rows.map(presentRetirement) };
      }),
    );
  }
}
