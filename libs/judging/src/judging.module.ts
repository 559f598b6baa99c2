import { Global, Module } from '@nestjs/common';
import { LedgerModule } from '#credits';
import { IdentityModule } from '#identity';
import { MeteredModelModule } from '#models';
import { Assessor, RunsModule } from '#runs';
import { SyncModule } from '#sync';
import { AutoJudgeJob } from './auto/auto-judge.job.js';
import { AutoJudgingController } from './auto/auto-judging.controller.js';
import { AutoJudgingService } from './auto/auto-judging.service.js';
import { EstimateController } from './estimate/estimate.controller.js';
import { EstimateService } from './estimate/estimate.service.js';
import { JudgeJobsController } from './jobs/judge-jobs.controller.js';
import { JudgeJobsService } from './jobs/judge-jobs.service.js';
import { HostedAssessor } from './results/hosted-assessor.js';
import { JudgementsController } from './results/judgements.controller.js';
import { JudgementsService } from './results/judgements.service.js';
import { AnnounceReviewsJob } from './reviews/announce-reviews.job.js';
import { ReviewsController } from './reviews/reviews.controller.js';
import { ReviewsService } from './reviews/reviews.service.js';
import { CheckJob } from './work/check.job.js';
import { PatternThreads } from './work/pattern-threads.js';
import { QuestionJob } from './work/question.job.js';
import { RegradeJudgementsJob } from './work/regrade.js';

/** Global, since verification lies before this feature and cannot import its assessor. */
@Global()
@Module({
  imports: [MeteredModelModule],
  exports: [Assessor],
  providers: [
    { provide: Assessor, useClass: HostedAssessor },
    AnnounceReviewsJob,
    AutoJudgeJob,
    CheckJob,
    QuestionJob,
    PatternThreads,
    RegradeJudgementsJob,
  ],
})
export class JudgingJobsModule {}

@Module({
  imports: [IdentityModule, LedgerModule, SyncModule, RunsModule],
  controllers: [
    JudgeJobsController,
    JudgementsController,
    EstimateController,
    ReviewsController,
    AutoJudgingController,
  ],
  providers: [
    JudgeJobsService,
    JudgementsService,
    EstimateService,
    ReviewsService,
    AutoJudgingService,
  ],
})
export class JudgingModule {}
