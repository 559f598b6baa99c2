import { Get, HttpCode, Post, Res } from '@nestjs/common';
import { ApiConsumes, ApiOperation } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { ApiController, Config, Responds } from '#platform';
import {
  ControllerTokens,
  DEVICE_CODE_GRANT,
  DeviceAuthorization,
  OAUTH_PATHS,
  OAuthMetadata,
} from '#protocol';
import { Public } from '../../access/declare-access.js';
import { OAuthServer } from './oauth-server.js';

const FORM = 'application/x-www-form-urlencoded';

@ApiController('Sign-in')
export class OAuthController {
  constructor(
    private readonly config: Config,
    private readonly server: OAuthServer,
  ) {}

  @Get('.well-known/oauth-authorization-server')
  @Public()
  @Responds('Where the OAuth routes are (RFC 8414)', OAuthMetadata)
  metadata(): OAuthMetadata {
    const issuer = this.config.http.publicUrl;
    return {
      issuer,
      device_authorization_endpoint: issuer + OAUTH_PATHS.device,
      token_endpoint: issuer + OAUTH_PATHS.token,
      revocation_endpoint: issuer + OAUTH_PATHS.revoke,
      grant_types_supported: [DEVICE_CODE_GRANT, 'refresh_token'],
      response_types_supported: [],
      token_endpoint_auth_methods_supported: ['none'],
      revocation_endpoint_auth_methods_supported: ['none'],
    };
  }

  @Post(OAUTH_PATHS.device)
  @Public()
  @ApiConsumes(FORM)
  @Responds('Begin the device flow (RFC 8628)', DeviceAuthorization)
  device(@Res() reply: FastifyReply): Promise<void> {
    return this.server.answer(reply);
  }

  @Post(OAUTH_PATHS.token)
  @Public()
  @ApiConsumes(FORM)
  @Responds('Trade an approved device code or a refresh token for new tokens', ControllerTokens)
  token(@Res() reply: FastifyReply): Promise<void> {
    return this.server.answer(reply);
  }

  @Post(OAUTH_PATHS.revoke)
  @Public()
  @ApiConsumes(FORM)
  @HttpCode(200)
  @ApiOperation({ summary: 'End the sign-in that a token belongs to (RFC 7009)' })
  revoke(@Res() reply: FastifyReply): Promise<void> {
    return this.server.answer(reply);
  }
}
