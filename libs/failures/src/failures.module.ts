import { Module } from '@nestjs/common';
import { GatesModule } from '#gates';
import { IdentityModule } from '#identity';
import { MeteredModelModule } from '#models';
import { RunsModule } from '#runs';
import { AnalyseFailuresJob } from './analyses/analyse-failures.job.js';
import { AnalysesService } from './analyses/analyses.service.js';
import { FailuresController } from './failures.controller.js';
import { FailureGroupsService } from './groups/failure-groups.service.js';

@Module({
  imports: [IdentityModule, RunsModule, GatesModule],
  controllers: [FailuresController],
  providers: [FailureGroupsService, AnalysesService],
})
export class FailuresModule {}

@Module({ imports: [MeteredModelModule], providers: [AnalyseFailuresJob] })
export class FailureJobsModule {}
