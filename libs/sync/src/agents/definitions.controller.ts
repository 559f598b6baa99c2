import { Get, Param, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds } from '#platform';
import {
  AgentParams,
  AtVersion,
  Definition,
  DefinitionDetail,
  DefinitionParams,
  DefinitionQuery,
  type Page,
  pageOf,
  ScenarioQuery,
} from '#protocol';
import { DefinitionsService } from './definitions.service.js';

@ApiController('Definitions', 'v1/projects/:project/agents/:agent')
export class DefinitionsController {
  constructor(private readonly definitions: DefinitionsService) {}

  @Get('features')
  @Requires('evidence:read')
  @Responds("An agent's features", pageOf(Definition))
  listFeatures(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: DefinitionQuery }) query: DefinitionQuery,
  ): Promise<Page<Definition>> {
    return this.definitions.list(caller, 'feature', params, query);
  }

  @Get('features/:id')
  @Requires('evidence:read')
  @Responds('One feature', DefinitionDetail)
  getFeature(
    @Caller() caller: Principal,
    @Param({ schema: DefinitionParams }) params: DefinitionParams,
    @Query({ schema: AtVersion }) query: AtVersion,
  ): Promise<DefinitionDetail> {
    return this.definitions.get(caller, 'feature', params, query);
  }

  @Get('scenarios')
  @Requires('evidence:read')
  @Responds("An agent's scenarios", pageOf(Definition))
  listScenarios(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: ScenarioQuery }) query: ScenarioQuery,
  ): Promise<Page<Definition>> {
    return this.definitions.list(caller, 'scenario', params, query);
  }

  @Get('scenarios/:id')
  @Requires('evidence:read')
  @Responds('One scenario', DefinitionDetail)
  getScenario(
    @Caller() caller: Principal,
    @Param({ schema: DefinitionParams }) params: DefinitionParams,
    @Query({ schema: AtVersion }) query: AtVersion,
  ): Promise<DefinitionDetail> {
    return this.definitions.get(caller, 'scenario', params, query);
  }

  @Get('profiles')
  @Requires('evidence:read')
  @Responds("An agent's profiles", pageOf(Definition))
  listProfiles(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: DefinitionQuery }) query: DefinitionQuery,
  ): Promise<Page<Definition>> {
    return this.definitions.list(caller, 'profile', params, query);
  }

  @Get('profiles/:id')
  @Requires('evidence:read')
  @Responds('One profile', DefinitionDetail)
  getProfile(
    @Caller() caller: Principal,
    @Param({ schema: DefinitionParams }) params: DefinitionParams,
    @Query({ schema: AtVersion }) query: AtVersion,
  ): Promise<DefinitionDetail> {
    return this.definitions.get(caller, 'profile', params, query);
  }
}
