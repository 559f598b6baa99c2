import { Body, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { NewWaiver, type Page, pageOf, Waiver, WaiverParams, WaiverQuery } from '#protocol';
import { WaiversService } from './waivers.service.js';

@ApiController('Gate', 'v1/projects/:project/waivers')
export class WaiversController {
  constructor(private readonly waivers: WaiversService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's waivers, newest first", pageOf(Waiver))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: WaiverQuery }) query: WaiverQuery,
  ): Promise<Page<Waiver>> {
    return this.waivers.list(caller, project, query);
  }

  @Post()
  @Requires('gate:manage')
  @Responds('Waive a scenario until a date; the caller is its approver', Waiver, 201)
  grant(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewWaiver }) body: NewWaiver,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Waiver> {
    return this.waivers.grant(caller, project, body, key);
  }

  @Delete(':waiver')
  @Requires('gate:manage')
  @Responds('Revoke a waiver; it stays in the list', Waiver)
  revoke(
    @Caller() caller: Principal,
    @Param({ schema: WaiverParams }) params: WaiverParams,
  ): Promise<Waiver> {
    return this.waivers.revoke(caller, params);
  }
}
