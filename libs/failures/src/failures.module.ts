import { Module } from '@nestjs/common';
import { GatesModule } from '#gates';
import { IdentityModule } from '#identity';
import { RunsModule } from '#runs';
import { FailuresController } from './failures.controller.js';
import { FailureGroupsService } from './groups/failure-groups.service.js';

@Module({
  imports: [IdentityModule, RunsModule, GatesModule],
  controllers: [FailuresController],
  providers: [FailureGroupsService],
})
export class FailuresModule {}
