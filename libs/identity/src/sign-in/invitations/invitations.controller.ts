import { Body, Delete, Get, Post, Query } from '@nestjs/common';
import { ApiController, InvitationName, Responds } from '#platform';
import {
  Invitation,
  InvitationQuery,
  IssuedInvitation,
  NewInvitation,
  type Page,
  pageOf,
} from '#protocol';
import { Caller } from '../../access/authentication.js';
import { Requires } from '../../access/declare-access.js';
import type { Principal } from '../../access/principal.js';
import { InvitationsService } from './invitations.service.js';

@ApiController('Sign-in', 'v1/invitations')
export class InvitationsController {
  constructor(private readonly invitations: InvitationsService) {}

  @Get()
  @Requires('member:manage')
  @Responds('The invitations that are still open, by address', pageOf(Invitation))
  list(
    @Caller() caller: Principal,
    @Query({ schema: InvitationQuery }) query: InvitationQuery,
  ): Promise<Page<Invitation>> {
    return this.invitations.list(caller, query);
  }

  @Post()
  @Requires('member:manage')
  @Responds('Invite an address, in place of any earlier invitation to it', IssuedInvitation, 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: NewInvitation }) body: NewInvitation,
  ): Promise<IssuedInvitation> {
    return this.invitations.create(caller, body);
  }

  @Delete(':invitation')
  @Requires('member:manage')
  @Responds('Revoke an invitation', Invitation)
  revoke(@Caller() caller: Principal, @InvitationName() invitation: string): Promise<Invitation> {
    return this.invitations.revoke(caller, invitation);
  }
}
