import { Body, Get, Put } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { Retention, RetentionChange } from '#protocol';
import { RetentionService } from './retention.service.js';

@ApiController('Lifecycle', 'v1/projects/:project/retention')
export class RetentionController {
  constructor(private readonly retention: RetentionService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("How long a project's runs and receipts are kept", Retention)
  get(@Caller() caller: Principal, @ProjectId() project: string): Promise<Retention> {
    return this.retention.get(caller, project);
  }

  @Put()
  @Requires('evidence:delete')
  @Responds("Set how long a project's runs and receipts are kept", Retention)
  set(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: RetentionChange }) change: RetentionChange,
  ): Promise<Retention> {
    return this.retention.set(caller, project, change);
  }
}
