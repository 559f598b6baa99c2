import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { NewRetirements, type Page, pageOf, PageQuery, Retirement, Retirements } from '#protocol';
import { RetirementsService } from './retirements.service.js';

@ApiController('Gate', 'v1/projects/:project/retirements')
export class RetirementsController {
  constructor(private readonly retirements: RetirementsService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's retired scenarios, newest first", pageOf(Retirement))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<Retirement>> {
    return this.retirements.list(caller, project, query);
  }

  @Post()
  @Requires('gate:manage')
  @Responds('Accept that scenarios of the default branch are deleted or excluded', Retirements, 201)
  retire(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewRetirements }) body: NewRetirements,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Retirements> {
    return this.retirements.retire(caller, project, body, key);
  }
}
