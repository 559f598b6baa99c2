import { Body, Get, Post } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { CollectionQueued, CollectionRequest, OrgStorage, ProjectStorage } from '#protocol';
import { StorageService } from './storage.service.js';

@ApiController('Lifecycle', 'v1')
export class StorageController {
  constructor(private readonly storage: StorageService) {}

  @Get('storage')
  @Requires('credits:read')
  @Responds('What the org stores, and may store', OrgStorage)
  ofOrg(@Caller() caller: Principal): Promise<OrgStorage> {
    return this.storage.ofOrg(caller);
  }

  @Get('projects/:project/storage')
  @Requires('evidence:read')
  @Responds('What a project stores', ProjectStorage)
  ofProject(@Caller() caller: Principal, @ProjectId() project: string): Promise<ProjectStorage> {
    return this.storage.ofProject(caller, project);
  }

  @Post('projects/:project/collections')
  @Requires('evidence:delete')
  @Responds("Apply a project's retention and free its unused bytes", CollectionQueued, 202)
  collect(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: CollectionRequest }) request: CollectionRequest,
  ): Promise<CollectionQueued> {
    return this.storage.collect(caller, project, request);
  }
}
