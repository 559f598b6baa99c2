import { Delete, Get, Param, Put, Query } from '@nestjs/common';
import { ApiController, ProjectId, Responds } from '#platform';
import { Member, MemberQuery, type Page, pageOf, ProjectMemberParams } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { ProjectMembersService } from './project-members.service.js';

@ApiController('Members', 'v1/projects/:project/members')
export class ProjectMembersController {
  constructor(private readonly named: ProjectMembersService) {}

  @Get()
  @Requires('member:read')
  @Responds('The members who see the project when it is restricted', pageOf(Member))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: MemberQuery }) query: MemberQuery,
  ): Promise<Page<Member>> {
    return this.named.list(caller, project, query);
  }

  @Put(':member')
  @Requires('member:manage')
  @Responds('Name a member on the project', Member)
  grant(
    @Caller() caller: Principal,
    @Param({ schema: ProjectMemberParams }) params: ProjectMemberParams,
  ): Promise<Member> {
    return this.named.set(caller, params, 'grant');
  }

  @Delete(':member')
  @Requires('member:manage')
  @Responds('Take a member off the project', Member)
  revoke(
    @Caller() caller: Principal,
    @Param({ schema: ProjectMemberParams }) params: ProjectMemberParams,
  ): Promise<Member> {
    return this.named.set(caller, params, 'revoke');
  }
}
