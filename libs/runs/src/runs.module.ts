import { type DynamicModule, Module } from '@nestjs/common';
import { type Format, Formats } from '#formats';
import { IdentityModule } from '#identity';
import { SyncModule, TreesModule } from '#sync';
import { RunSyncController } from './commit/run-sync.controller.js';
import { RunSyncService } from './commit/run-sync.service.js';
import { ResultsController } from './read/results.controller.js';
import { ResultsService } from './read/results.service.js';
import { RunsController } from './read/runs.controller.js';
import { RunsService } from './read/runs.service.js';
import { IndexRunsJob } from './search/index-runs.job.js';
import { SearchController } from './search/search.controller.js';
import { SearchService } from './search/search.service.js';
import { TrialReader } from './trials/trial-reader.js';
import { RegradeAllJob, RegradeRunJob } from './verify/regrade.js';
import { VerifyRunJob } from './verify/verify-run.job.js';

/** Gives every feature the formats that this process reads, and stored trials through them. */
@Module({})
export class FormatsModule {
  static of(formats?: readonly Format[]): DynamicModule {
    return {
      module: FormatsModule,
      global: true,
      imports: [TreesModule],
      providers: [{ provide: Formats, useValue: new Formats(formats) }, TrialReader],
      exports: [Formats, TrialReader],
    };
  }
}

@Module({
  imports: [IdentityModule, SyncModule],
  controllers: [RunSyncController, RunsController, ResultsController, SearchController],
  providers: [RunSyncService, RunsService, ResultsService, SearchService],
  exports: [RunsService, ResultsService],
})
export class RunsModule {}

@Module({
  imports: [TreesModule],
  providers: [VerifyRunJob, RegradeRunJob, RegradeAllJob, IndexRunsJob],
})
export class RunJobsModule {}
