import { Body, Delete, Get, Patch, Query } from '@nestjs/common';
import { ApiController, MemberId, Responds } from '#platform';
import { Member, MemberChanges, MemberQuery, type Page, pageOf, RemovedMember } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { MembersService } from './members.service.js';

@ApiController('Members', 'v1')
export class MembersController {
  constructor(private readonly members: MembersService) {}

  @Get('members')
  @Requires('member:read')
  @Responds("The org's members, oldest first", pageOf(Member))
  list(
    @Caller() caller: Principal,
    @Query({ schema: MemberQuery }) query: MemberQuery,
  ): Promise<Page<Member>> {
    return this.members.list(caller, query);
  }

  @Get('members/:member')
  @Requires('member:read')
  @Responds('One member', Member)
  get(@Caller() caller: Principal, @MemberId() member: string): Promise<Member> {
    return this.members.get(caller, member);
  }

  @Patch('members/:member')
  @Requires('member:manage')
  @Responds("Change a member's role", Member)
  update(
    @Caller() caller: Principal,
    @MemberId() member: string,
    @Body({ schema: MemberChanges }) { role }: MemberChanges,
  ): Promise<Member> {
    return this.members.setRole(caller, member, role);
  }

  @Delete('members/:member')
  @Requires('member:manage')
  @Responds('Remove a member, with their tokens and sign-ins', RemovedMember)
  remove(@Caller() caller: Principal, @MemberId() member: string): Promise<RemovedMember> {
    return this.members.remove(caller, member);
  }

  @Delete('me/membership')
  @Requires('self:manage')
  @Responds('Leave the org', RemovedMember)
  leave(@Caller() caller: Principal): Promise<RemovedMember> {
    return this.members.leave(caller);
  }
}
