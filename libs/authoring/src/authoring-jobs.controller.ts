import { Body, Get, Post } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, pathParam, ProjectId, Responds } from '#platform';
import { AuthoringJob, Name, NewExploreJob, NewGenerateJob } from '#protocol';
import { AuthoringJobsService } from './authoring-jobs.service.js';

const JobId = pathParam('job', Name);

@ApiController('Writing a suite', 'v1')
export class AuthoringJobsController {
  constructor(private readonly jobs: AuthoringJobsService) {}

  @Post('projects/:project/explore-jobs')
  @Requires('judge:run')
  @Responds('Have the model describe an agent from its files', AuthoringJob, 201)
  explore(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewExploreJob }) body: NewExploreJob,
    @IdempotencyKey() key: Idempotency,
  ): Promise<AuthoringJob> {
    return this.jobs.start(caller, project, { ...body, purpose: 'explore' }, key);
  }

  @Post('projects/:project/generate-jobs')
  @Requires('judge:run')
  @Responds('Have the model draft scenarios, feature by feature', AuthoringJob, 201)
  generate(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: NewGenerateJob }) body: NewGenerateJob,
    @IdempotencyKey() key: Idempotency,
  ): Promise<AuthoringJob> {
    return this.jobs.start(caller, project, { ...body, purpose: 'generate' }, key);
  }

  @Get('authoring-jobs/:job')
  @Requires('evidence:read')
  @Responds("An explore or generate job's progress, cost and answers", AuthoringJob)
  get(@Caller() caller: Principal, @JobId() job: string): Promise<AuthoringJob> {
    return this.jobs.get(caller, job);
  }

  @Post('authoring-jobs/:job/cancel')
  @Requires('judge:run')
  @Responds('Stop it. A call under way finishes, and its answers are kept', AuthoringJob)
  cancel(@Caller() caller: Principal, @JobId() job: string): Promise<AuthoringJob> {
    return this.jobs.cancel(caller, job);
  }
}
