import { Get, Param, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { Agent, AgentDetail, AgentParams, AgentQuery, type Page, pageOf } from '#protocol';
import { AgentsService } from './agents.service.js';

@ApiController('Agents', 'v1/projects/:project/agents')
export class AgentsController {
  constructor(private readonly agents: AgentsService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's agents", pageOf(Agent))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: AgentQuery }) query: AgentQuery,
  ): Promise<Page<Agent>> {
    return this.agents.list(caller, project, query);
  }

  @Get(':agent')
  @Requires('evidence:read')
  @Responds('One agent, as its head defines it', AgentDetail)
  get(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
  ): Promise<AgentDetail> {
    return this.agents.get(caller, params);
  }
}
