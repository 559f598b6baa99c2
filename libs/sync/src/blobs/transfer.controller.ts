import { Body, Post, Req, StreamableFile } from '@nestjs/common';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Config, ProjectId, Responds, RespondsWithBytes } from '#platform';
import { FetchRequest, Missing, Negotiation, PACK_MEDIA_TYPE, PackReceipt } from '#protocol';
import { readPackBody } from './read-pack-body.js';
import { TransferService } from './transfer.service.js';

@ApiController('Sync', 'v1/projects/:project/sync')
export class TransferController {
  constructor(
    private readonly config: Config,
    private readonly transfer: TransferService,
  ) {}

  @Post('negotiate')
  @Requires('evidence:write')
  @Responds('Which of these trees and blobs the project lacks', Missing)
  negotiate(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: Negotiation }) body: Negotiation,
  ): Promise<Missing> {
    return this.transfer.negotiate(caller, project, body);
  }

  @Post('packs')
  @Requires('evidence:write')
  @ApiConsumes(PACK_MEDIA_TYPE)
  @ApiBody({ schema: { type: 'string', format: 'binary' } })
  @Responds('Store a pack of blobs', PackReceipt)
  upload(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Req() request: FastifyRequest,
  ): Promise<PackReceipt> {
    return this.transfer.upload(caller, project, () =>
      readPackBody(request, this.config.limits.max_pack_bytes),
    );
  }

  @Post('fetch')
  @Requires('evidence:read')
  @RespondsWithBytes('These blobs, as one pack', PACK_MEDIA_TYPE)
  async fetch(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: FetchRequest }) { blobs }: FetchRequest,
  ): Promise<StreamableFile> {
    return new StreamableFile(await this.transfer.fetch(caller, project, blobs), {
      type: PACK_MEDIA_TYPE,
    });
  }
}
