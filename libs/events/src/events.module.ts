import { Module } from '@nestjs/common';
import { IdentityModule } from '#identity';
import { DeliverWebhookJob } from './deliver-webhook.job.js';
import { DeliveriesService } from './deliveries.service.js';
import { WebhooksController } from './webhooks.controller.js';
import { WebhooksService } from './webhooks.service.js';

@Module({ providers: [DeliverWebhookJob] })
export class EventJobsModule {}

@Module({
  imports: [IdentityModule],
  controllers: [WebhooksController],
  providers: [WebhooksService, DeliveriesService],
})
export class EventsModule {}
