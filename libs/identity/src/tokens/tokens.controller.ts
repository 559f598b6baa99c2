import { Body, Delete, Get, Post, Query } from '@nestjs/common';
import { ApiController, pathParam, Responds } from '#platform';
import { CreatedToken, Name, NewToken, type Page, pageOf, Token, TokenQuery } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { type Idempotency, IdempotencyKey } from '../idempotency/idempotency-key.js';
import { TokensService } from './tokens.service.js';

const TokenId = pathParam('token', Name.describe("The token's id, not its secret"));

@ApiController('Tokens', 'v1/tokens')
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Get()
  @Requires('self:manage')
  @Responds("One's own tokens, newest first; everyone's with token:manage", pageOf(Token))
  list(
    @Caller() caller: Principal,
    @Query({ schema: TokenQuery }) query: TokenQuery,
  ): Promise<Page<Token>> {
    return this.tokens.list(caller, query);
  }

  @Post()
  @Requires('token:create')
  @Responds('A new service token, with its secret', CreatedToken, 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: NewToken }) body: NewToken,
    @IdempotencyKey() key: Idempotency,
  ): Promise<CreatedToken> {
    return this.tokens.create(caller, body, key);
  }

  @Get(':token')
  @Requires('self:manage')
  @Responds('One token, without its secret', Token)
  get(@Caller() caller: Principal, @TokenId() token: string): Promise<Token> {
    return this.tokens.get(caller, token);
  }

  @Delete(':token')
  @Requires('self:manage')
  @Responds("Revoke one's own token; anyone's with token:manage", Token)
  revoke(@Caller() caller: Principal, @TokenId() token: string): Promise<Token> {
    return this.tokens.revoke(caller, token);
  }
}
