import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds, RunId } from '#platform';
import { AtRevision, JudgeEstimate } from '#protocol';
import { EstimateService } from './estimate.service.js';

@ApiController('Judging', 'v1')
export class EstimateController {
  constructor(private readonly estimates: EstimateService) {}

  @Get('runs/:run/judging/estimate')
  @Requires('evidence:read')
  @Responds('What it would cost to judge what the run still lacks', JudgeEstimate)
  ofRun(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<JudgeEstimate> {
    return this.estimates.ofRun(caller, run, query);
  }

  @Get('projects/:project/judging/estimate')
  @Requires('evidence:read')
  @Responds("What it would cost to judge the project's newest runs", JudgeEstimate)
  ofProject(@Caller() caller: Principal, @ProjectId() project: string): Promise<JudgeEstimate> {
    return this.estimates.ofProject(caller, project);
  }
}
