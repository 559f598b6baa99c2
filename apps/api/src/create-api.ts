import { Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { AuthoringModule } from '#authoring';
import { CreditsModule } from '#credits';
import { EventsModule } from '#events';
import { FailuresModule } from '#failures';
import type { Format } from '#formats';
import { GatesModule } from '#gates';
import { IdentityModule, SignInModule } from '#identity';
import { JudgingModule } from '#judging';
import { LifecycleModule } from '#lifecycle';
import { ModelsModule } from '#models';
import { type Config, type Logger, PlatformModule, ProblemFilter } from '#platform';
import { ReceiptsModule } from '#receipts';
import { FormatsModule, RunsModule, TrendsModule } from '#runs';
import { SyncModule } from '#sync';
import { CliBundleController } from './cli-bundle.controller.js';
import { createHttpAdapter } from './http-adapter.js';
import { serveOpenApi } from './openapi.js';
import { ServerController } from './server.controller.js';
import { toValidationError } from './validation-error.js';
import { serveWebUi } from './web-ui.js';

@Module({
  imports: [
    IdentityModule,
    SignInModule,
    EventsModule,
    CreditsModule,
    ModelsModule,
    SyncModule,
    RunsModule,
    TrendsModule,
    ReceiptsModule,
    JudgingModule,
    AuthoringModule,
    GatesModule,
    FailuresModule,
    LifecycleModule,
  ],
  controllers: [ServerController, CliBundleController],
})
export class ApiModule {}

export async function createApi(
  config: Config,
  logger: Logger,
  formats?: readonly Format[],
): Promise<NestFastifyApplication> {
  const api = await NestFactory.create<NestFastifyApplication>(
    {
      module: ApiModule,
      imports: [PlatformModule.forRoot(config, logger), FormatsModule.of(formats)],
    },
    createHttpAdapter(logger, config),
    { logger, abortOnError: false },
  );
  api.useGlobalPipes(new StandardSchemaValidationPipe({ exceptionFactory: toValidationError }));
  api.useGlobalFilters(new ProblemFilter());
  const fastify = api.getHttpAdapter().getInstance();
  serveOpenApi(api, fastify.basePath);
  serveWebUi(fastify);
  return api;
}
