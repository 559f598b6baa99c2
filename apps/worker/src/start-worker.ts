import { setFlagsFromString } from 'node:v8';
import { type INestApplicationContext, Module } from '@nestjs/common';
import { DiscoveryModule, NestFactory } from '@nestjs/core';
import { AuthoringJobsModule } from '#authoring';
import { CreditJobsModule } from '#credits';
import { EventJobsModule } from '#events';
import { FailureJobsModule } from '#failures';
import type { Format } from '#formats';
import { JudgingJobsModule } from '#judging';
import { LifecycleJobsModule } from '#lifecycle';
import { type Config, JobRunner, type Logger, MetricsServer, PlatformModule } from '#platform';
import { ReceiptJobsModule } from '#receipts';
import { FormatsModule, RunJobsModule } from '#runs';

@Module({
  imports: [
    DiscoveryModule,
    EventJobsModule,
    CreditJobsModule,
    RunJobsModule,
    ReceiptJobsModule,
    JudgingJobsModule,
    AuthoringJobsModule,
    FailureJobsModule,
    LifecycleJobsModule,
  ],
  providers: [JobRunner],
})
class WorkerModule {}

export async function startWorker(
  config: Config,
  logger: Logger,
  formats?: readonly Format[],
): Promise<INestApplicationContext> {
  // Left alone, V8 lets the heap grow to four times what is in use while a large run is read.
  // NODE_OPTIONS does not take this flag.
  setFlagsFromString('--heap-growing-percent=50');
  const worker = await NestFactory.createApplicationContext(
    {
      module: WorkerModule,
      imports: [PlatformModule.forRoot(config, logger), FormatsModule.of(formats)],
    },
    { logger, abortOnError: false },
  );
  const jobs = worker.get(JobRunner);
  await jobs.start();
  await worker.get(MetricsServer).start(jobs);
  return worker;
}
