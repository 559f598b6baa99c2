import { setTimeout as sleep } from 'node:timers/promises';
import { Get, Res } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Public } from '#identity';
import {
  ApiController,
  Config,
  Database,
  ObjectStore,
  RedisConnections,
  Responds,
  VERSION,
} from '#platform';
import { Health, Meta, PROTOCOL_VERSION } from '#protocol';

const CHECK_TIMEOUT_MS = 3000;

@ApiController('Server')
export class ServerController {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly redis: RedisConnections,
    private readonly store: ObjectStore,
  ) {}

  @Get('v1/meta')
  @Public()
  @Responds("The server's version and limits", Meta)
  meta(): Meta {
    return { version: VERSION, protocol_version: PROTOCOL_VERSION, limits: this.config.limits };
  }

  @Get('healthz')
  @Public()
  @Responds('The process is alive', Health)
  health(): Health {
    return { ok: true, checks: {} };
  }

  @Get('readyz')
  @Public()
  @Responds('Every backing service answers', Health)
  @ApiResponse({ status: 503, description: 'One of them does not', standardSchema: Health })
  async ready(@Res({ passthrough: true }) reply: FastifyReply): Promise<Health> {
    const [postgres, redis, store] = await Promise.all([
      answers(this.db),
      answers(this.redis),
      answers(this.store),
    ]);
    const ok = postgres && redis && store;
    reply.status(ok ? 200 : 503);
    return { ok, checks: { postgres, redis, store } };
  }
}

function answers(service: { ping(): Promise<void> }): Promise<boolean> {
  const answered = service.ping().then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(CHECK_TIMEOUT_MS, false, { ref: false })]);
}
