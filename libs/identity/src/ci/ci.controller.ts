import { Body, Delete, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ApiController, pathParam, Responds } from '#platform';
import {
  CiExchange,
  CiGrant,
  CiTrust,
  CiTrustQuery,
  Name,
  NewCiTrust,
  type Page,
  pageOf,
} from '#protocol';
import { Caller } from '../access/authentication.js';
import { Public, Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { type Idempotency, IdempotencyKey } from '../idempotency/idempotency-key.js';
import { ExchangeService } from './exchange.service.js';
import { TrustsService } from './trusts.service.js';

const TrustName = pathParam('trust', Name.describe('The id or the name'));

@ApiController('CI credentials', 'v1/ci')
export class CiController {
  constructor(
    private readonly trusts: TrustsService,
    private readonly exchanges: ExchangeService,
  ) {}

  @Post('exchange')
  @Public()
  @Responds("A short token, in exchange for a trusted job's OIDC token", CiGrant)
  exchange(
    @Body({ schema: CiExchange }) body: CiExchange,
    @Req() { id, ip }: FastifyRequest,
  ): Promise<CiGrant> {
    return this.exchanges.exchange(body, { id, address: ip });
  }

  @Get('trusts')
  @Requires('ci:manage')
  @Responds('The CI jobs that the org trusts', pageOf(CiTrust))
  list(
    @Caller() caller: Principal,
    @Query({ schema: CiTrustQuery }) query: CiTrustQuery,
  ): Promise<Page<CiTrust>> {
    return this.trusts.list(caller, query);
  }

  @Post('trusts')
  @Requires('ci:manage')
  @Responds('Trust the jobs whose claims match', CiTrust, 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: NewCiTrust }) body: NewCiTrust,
    @IdempotencyKey() key: Idempotency,
  ): Promise<CiTrust> {
    return this.trusts.create(caller, body, key);
  }

  @Get('trusts/:trust')
  @Requires('ci:manage')
  @Responds('One trust', CiTrust)
  get(@Caller() caller: Principal, @TrustName() trust: string): Promise<CiTrust> {
    return this.trusts.get(caller, trust);
  }

  @Delete('trusts/:trust')
  @Requires('ci:manage')
  @Responds('Remove a trust, and end the tokens that it gave', CiTrust)
  remove(@Caller() caller: Principal, @TrustName() trust: string): Promise<CiTrust> {
    return this.trusts.remove(caller, trust);
  }
}
