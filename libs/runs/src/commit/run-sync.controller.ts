import { Body, Post } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { RunLookup, RunsCommit, RunsCommitted, RunsLookedUp } from '#protocol';
import { RunSyncService } from './run-sync.service.js';

@ApiController('Sync', 'v1/projects/:project/sync/runs')
export class RunSyncController {
  constructor(private readonly runs: RunSyncService) {}

  @Post('lookup')
  @Requires('evidence:read')
  @Responds('Which of these runs are owed', RunsLookedUp)
  lookUp(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: RunLookup }) body: RunLookup,
  ): Promise<RunsLookedUp> {
    return this.runs.lookUp(caller, project, body);
  }

  @Post()
  @Requires('evidence:write')
  @Responds('Commit runs, and queue their verification', RunsCommitted)
  commit(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: RunsCommit }) body: RunsCommit,
  ): Promise<RunsCommitted> {
    return this.runs.commit(caller, project, body);
  }
}
