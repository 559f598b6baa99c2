import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Caller, type Principal, Requires } from '#identity';
import { Responds } from '#platform';
import { AtRevision, DecisionParams, FailureGroups, RunParams } from '#protocol';
import { FailureGroupsService } from './failure-groups.service.js';

@ApiTags('Failures')
@Controller('v1')
export class FailureGroupsController {
  constructor(private readonly groups: FailureGroupsService) {}

  @Get('runs/:run/failure-groups')
  @Requires('evidence:read')
  @Responds("A run's failures, grouped by cause", FailureGroups)
  ofRun(
    @Caller() caller: Principal,
    @Param({ schema: RunParams }) params: RunParams,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<FailureGroups> {
    return this.groups.ofRun(caller, params.run, query);
  }

  @Get('decisions/:decision/failure-groups')
  @Requires('evidence:read')
  @Responds('The failures that a decision blocked on, grouped by cause', FailureGroups)
  ofDecision(
    @Caller() caller: Principal,
    @Param({ schema: DecisionParams }) params: DecisionParams,
  ): Promise<FailureGroups> {
    return this.groups.ofDecision(caller, params.decision);
  }
}
