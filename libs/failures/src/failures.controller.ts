import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, DecisionId, Responds, RunId } from '#platform';
import { AtRevision, FailureGroups } from '#protocol';
import { FailureGroupsService } from './groups/failure-groups.service.js';

@ApiController('Failures', 'v1')
export class FailuresController {
  constructor(private readonly groups: FailureGroupsService) {}

  @Get('runs/:run/failure-groups')
  @Requires('evidence:read')
  @Responds("A run's failures, grouped by cause", FailureGroups)
  ofRun(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<FailureGroups> {
    return this.groups.ofRun(caller, run, query);
  }

  @Get('decisions/:decision/failure-groups')
  @Requires('evidence:read')
  @Responds('The failures that a decision blocked on, grouped by cause', FailureGroups)
  ofDecision(@Caller() caller: Principal, @DecisionId() decision: string): Promise<FailureGroups> {
    return this.groups.ofDecision(caller, decision);
  }
}
