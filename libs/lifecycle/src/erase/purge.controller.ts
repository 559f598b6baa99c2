import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { type Page, pageOf, PageQuery, Purge, Purged, PurgeRequest } from '#protocol';
import { PurgeService } from './purge.service.js';

@ApiController('Lifecycle', 'v1/projects/:project/purges')
export class PurgeController {
  constructor(private readonly purges: PurgeService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's purged files, newest first", pageOf(Purge))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<Purge>> {
    return this.purges.list(caller, project, query);
  }

  @Post()
  @Requires('evidence:delete')
  @Responds("Purge a file's content from the whole project, for good", Purged)
  purge(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: PurgeRequest }) request: PurgeRequest,
  ): Promise<Purged> {
    return this.purges.purge(caller, project, request);
  }
}
