import { Get, Param, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds, RunId } from '#platform';
import {
  AtRevision,
  AtTrial,
  JudgementDetail,
  JudgementQuery,
  JudgementWithCriteria,
  JudgingSummary,
  type Page,
  pageOf,
  ResultParams,
} from '#protocol';
import { JudgementsService } from './judgements.service.js';

@ApiController('Judging', 'v1/runs/:run')
export class JudgementsController {
  constructor(private readonly judgements: JudgementsService) {}

  @Get('judging')
  @Requires('evidence:read')
  @Responds("The hosted judge's totals for a run", JudgingSummary)
  summarise(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<JudgingSummary> {
    return this.judgements.summarise(caller, run, query);
  }

  @Get('judgements')
  @Requires('evidence:read')
  @Responds("A run's hosted judgements, failures first", pageOf(JudgementWithCriteria))
  list(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: JudgementQuery }) query: JudgementQuery,
  ): Promise<Page<JudgementWithCriteria>> {
    return this.judgements.list(caller, run, query);
  }

  @Get('judgements/:scenario')
  @Requires('evidence:read')
  @Responds("One judgement, with the model's raw replies", JudgementDetail)
  get(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Query({ schema: AtTrial }) query: AtTrial,
  ): Promise<JudgementDetail> {
    return this.judgements.get(caller, params, query);
  }
}
