import { Delete, Param, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds, RunId } from '#platform';
import { AgentParams, Deleted, DeletionQuery, RunDeletionQuery } from '#protocol';
import { DeletionService } from './deletion.service.js';

@ApiController('Lifecycle', 'v1')
export class DeletionController {
  constructor(private readonly deletion: DeletionService) {}

  @Delete('runs/:run')
  @Requires('evidence:delete')
  @Responds('Delete a run with all its revisions', Deleted)
  deleteRun(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: RunDeletionQuery }) query: RunDeletionQuery,
  ): Promise<Deleted> {
    return this.deletion.deleteRun(caller, run, query);
  }

  @Delete('projects/:project/agents/:agent')
  @Requires('evidence:delete')
  @Responds('Delete an agent with its versions and runs', Deleted)
  deleteAgent(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: DeletionQuery }) query: DeletionQuery,
  ): Promise<Deleted> {
    return this.deletion.deleteAgent(caller, params, query);
  }

  @Delete('projects/:project')
  @Requires('evidence:delete')
  @Responds('Delete a project with all that it holds', Deleted)
  deleteProject(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: DeletionQuery }) query: DeletionQuery,
  ): Promise<Deleted> {
    return this.deletion.deleteProject(caller, project, query);
  }

  @Delete('org')
  @Requires('org:delete')
  @Responds("Delete the caller's org with all that it holds", Deleted)
  deleteOrg(
    @Caller() caller: Principal,
    @Query({ schema: DeletionQuery }) query: DeletionQuery,
  ): Promise<Deleted> {
    return this.deletion.deleteOrg(caller, query);
  }
}
