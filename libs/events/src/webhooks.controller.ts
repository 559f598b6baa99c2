import { Body, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, Responds } from '#platform';
import {
  DeliveryParams,
  DeliveryQuery,
  NewWebhook,
  type Page,
  pageOf,
  PageQuery,
  Webhook,
  WebhookDelivery,
  WebhookParams,
  WebhookWithSecret,
} from '#protocol';
import { DeliveriesService } from './deliveries.service.js';
import { WebhooksService } from './webhooks.service.js';

@ApiController('Webhooks', 'v1/webhooks')
export class WebhooksController {
  constructor(
    private readonly webhooks: WebhooksService,
    private readonly deliveries: DeliveriesService,
  ) {}

  @Get()
  @Requires('credits:manage')
  @Responds("The org's webhooks", pageOf(Webhook))
  list(
    @Caller() caller: Principal,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<Webhook>> {
    return this.webhooks.list(caller, query);
  }

  @Post()
  @Requires('credits:manage')
  @Responds('Add a webhook', WebhookWithSecret, 201)
  add(
    @Caller() caller: Principal,
    @IdempotencyKey() key: Idempotency,
    @Body({ schema: NewWebhook }) body: NewWebhook,
  ): Promise<WebhookWithSecret> {
    return this.webhooks.add(caller, key, body);
  }

  @Delete(':webhook')
  @Requires('credits:manage')
  @Responds('Remove a webhook, and what it is still owed', Webhook)
  remove(
    @Caller() caller: Principal,
    @Param({ schema: WebhookParams }) { webhook }: WebhookParams,
  ): Promise<Webhook> {
    return this.webhooks.remove(caller, webhook);
  }

  @Post(':webhook/rotate')
  @Requires('credits:manage')
  @Responds("Replace a webhook's secret", WebhookWithSecret)
  rotate(
    @Caller() caller: Principal,
    @IdempotencyKey() key: Idempotency,
    @Param({ schema: WebhookParams }) { webhook }: WebhookParams,
  ): Promise<WebhookWithSecret> {
    return this.webhooks.rotateSecret(caller, key, webhook);
  }

  @Post(':webhook/test')
  @Requires('credits:manage')
  @Responds('Send a test event', WebhookDelivery, 202)
  test(
    @Caller() caller: Principal,
    @IdempotencyKey() key: Idempotency,
    @Param({ schema: WebhookParams }) { webhook }: WebhookParams,
  ): Promise<WebhookDelivery> {
    return this.deliveries.sendTest(caller, key, webhook);
  }

  @Get(':webhook/deliveries')
  @Requires('credits:manage')
  @Responds("A webhook's deliveries, newest first", pageOf(WebhookDelivery))
  listDeliveries(
    @Caller() caller: Principal,
    @Param({ schema: WebhookParams }) { webhook }: WebhookParams,
    @Query({ schema: DeliveryQuery }) query: DeliveryQuery,
  ): Promise<Page<WebhookDelivery>> {
    return this.deliveries.list(caller, webhook, query);
  }

  @Get(':webhook/deliveries/:delivery')
  @Requires('credits:manage')
  @Responds('One delivery', WebhookDelivery)
  getDelivery(
    @Caller() caller: Principal,
    @Param({ schema: DeliveryParams }) params: DeliveryParams,
  ): Promise<WebhookDelivery> {
    return this.deliveries.get(caller, params);
  }

  @Post(':webhook/deliveries/:delivery/retry')
  @Requires('credits:manage')
  @Responds('Try a delivery again now', WebhookDelivery, 202)
  retry(
    @Caller() caller: Principal,
    @Param({ schema: DeliveryParams }) params: DeliveryParams,
  ): Promise<WebhookDelivery> {
    return this.deliveries.retry(caller, params);
  }
}
