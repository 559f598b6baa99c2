import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, pathParam, ProjectId, Responds, RunId } from '#platform';
import {
  JudgeJob,
  JudgeJobDetail,
  JudgeJobQuery,
  Name,
  NewCheckJob,
  NewJudgeJob,
  type Page,
  pageOf,
} from '#protocol';
import { JudgeJobsService } from './judge-jobs.service.js';

const JobId = pathParam('job', Name);

@ApiController('Judging', 'v1')
export class JudgeJobsController {
  constructor(private readonly jobs: JudgeJobsService) {}

  @Post('runs/:run/judge-jobs')
  @Requires('judge:run')
  @Responds('Start judging whatever the run still lacks', JudgeJob, 201)
  start(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Body({ schema: NewJudgeJob }) body: NewJudgeJob,
    @IdempotencyKey() key: Idempotency,
  ): Promise<JudgeJob> {
    return this.jobs.start(caller, run, body, key);
  }

  @Post('runs/:run/checks')
  @Requires('evidence:write')
  @Responds('Start a judge job that may spend nothing', JudgeJob, 201)
  check(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Body({ schema: NewCheckJob }) body: NewCheckJob,
    @IdempotencyKey() key: Idempotency,
  ): Promise<JudgeJob> {
    return this.jobs.start(caller, run, { ...body, budget: 0 }, key);
  }

  @Get('projects/:project/judge-jobs')
  @Requires('evidence:read')
  @Responds("A project's judge jobs, newest first", pageOf(JudgeJob))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: JudgeJobQuery }) query: JudgeJobQuery,
  ): Promise<Page<JudgeJob>> {
    return this.jobs.list(caller, project, query);
  }

  @Get('judge-jobs/:job')
  @Requires('evidence:read')
  @Responds("A judge job's progress and cost", JudgeJobDetail)
  get(@Caller() caller: Principal, @JobId() job: string): Promise<JudgeJobDetail> {
    return this.jobs.get(caller, job);
  }

  @Post('judge-jobs/:job/cancel')
  @Requires('judge:run')
  @Responds('Stop a judge job. Calls under way finish, and finished work is kept', JudgeJob)
  cancel(@Caller() caller: Principal, @JobId() job: string): Promise<JudgeJob> {
    return this.jobs.cancel(caller, job);
  }
}
