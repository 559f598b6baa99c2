import { Body, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import {
  LockedSpec,
  LockedSpecDetail,
  LockedSpecParams,
  NewLockedSpec,
  type Page,
  pageOf,
  PageQuery,
  SpecUnlocked,
} from '#protocol';
import { LockedSpecsService } from './locked-specs.service.js';

@ApiController('Receipts', 'v1/projects/:project/locked-specs')
export class LockedSpecsController {
  constructor(private readonly specs: LockedSpecsService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's locked specs, by name", pageOf(LockedSpec))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<LockedSpec>> {
    return this.specs.list(caller, project, query);
  }

  @Post()
  @Requires('gate:manage')
  @Responds('Lock a spec, and grade the receipts that it covers again', LockedSpec)
  lock(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewLockedSpec }) body: NewLockedSpec,
  ): Promise<LockedSpec> {
    return this.specs.lock(caller, project, body);
  }

  @Get(':spec')
  @Requires('evidence:read')
  @Responds('One locked spec, with its text', LockedSpecDetail)
  get(
    @Caller() caller: Principal,
    @Param({ schema: LockedSpecParams }) params: LockedSpecParams,
  ): Promise<LockedSpecDetail> {
    return this.specs.get(caller, params);
  }

  @Delete(':spec')
  @Requires('gate:manage')
  @Responds('Unlock a spec, and grade the receipts that it covered again', SpecUnlocked)
  unlock(
    @Caller() caller: Principal,
    @Param({ schema: LockedSpecParams }) params: LockedSpecParams,
  ): Promise<SpecUnlocked> {
    return this.specs.unlock(caller, params);
  }
}
