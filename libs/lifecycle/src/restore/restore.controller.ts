import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { type Page, pageOf, Restored, RestoreRequest, Tombstone, TombstoneQuery } from '#protocol';
import { RestoreService } from './restore.service.js';

@ApiController('Lifecycle', 'v1/projects/:project/deleted')
export class RestoreController {
  constructor(private readonly restoring: RestoreService) {}

  @Get()
  @Requires('evidence:read')
  @Responds('The deleted and expired runs and receipts, newest first', pageOf(Tombstone))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: TombstoneQuery }) query: TombstoneQuery,
  ): Promise<Page<Tombstone>> {
    return this.restoring.list(caller, project, query);
  }

  @Post('restore')
  @Requires('evidence:delete')
  @Responds('Let deleted runs and receipts be uploaded again', Restored)
  restore(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: RestoreRequest }) request: RestoreRequest,
  ): Promise<Restored> {
    return this.restoring.restore(caller, project, request);
  }
}
