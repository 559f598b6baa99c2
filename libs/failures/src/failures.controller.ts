import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, DecisionId, Responds, RunId } from '#platform';
import { AnalysisRequest, AtRevision, FailureGroups, NewAnalyses } from '#protocol';
import { AnalysesService } from './analyses/analyses.service.js';
import { FailureGroupsService } from './groups/failure-groups.service.js';

@ApiController('Failures', 'v1')
export class FailuresController {
  constructor(
    private readonly groups: FailureGroupsService,
    private readonly analyses: AnalysesService,
  ) {}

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

  @Post('runs/:run/analyses')
  @Requires('judge:run')
  @Responds(
    'Have the model explain each group. The answers appear on the groups',
    AnalysisRequest,
    201,
  )
  analyse(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Body({ schema: NewAnalyses }) body: NewAnalyses,
    @IdempotencyKey() key: Idempotency,
  ): Promise<AnalysisRequest> {
    return this.analyses.start(caller, run, body, key);
  }

  @Get('decisions/:decision/failure-groups')
  @Requires('evidence:read')
  @Responds('The failures that a decision blocked on, grouped by cause', FailureGroups)
  ofDecision(@Caller() caller: Principal, @DecisionId() decision: string): Promise<FailureGroups> {
    return this.groups.ofDecision(caller, decision);
  }
}
