import { Body, Get, Put } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { AutoJudging, NewAutoJudging } from '#protocol';
import { AutoJudgingService } from './auto-judging.service.js';

@ApiController('Judging', 'v1/projects/:project/judging/auto')
export class AutoJudgingController {
  constructor(private readonly auto: AutoJudgingService) {}

  @Get()
  @Requires('evidence:read')
  @Responds('Which runs are judged as they are synced', AutoJudging)
  get(@Caller() caller: Principal, @ProjectId() project: string): Promise<AutoJudging> {
    return this.auto.get(caller, project);
  }

  @Put()
  @Requires('judge:manage')
  @Responds('Choose which runs are judged as they are synced', AutoJudging)
  set(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewAutoJudging }) body: NewAutoJudging,
  ): Promise<AutoJudging> {
    return this.auto.set(caller, project, body);
  }
}
