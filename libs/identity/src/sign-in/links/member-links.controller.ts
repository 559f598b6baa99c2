import { Post } from '@nestjs/common';
import { ApiController, Config, Database, MemberId, Responds } from '#platform';
import { MemberLink } from '#protocol';
import { Caller } from '../../access/authentication.js';
import { Requires } from '../../access/declare-access.js';
import type { Principal } from '../../access/principal.js';
import { presentMember } from '../../members/member-rows.js';
import { CallingSignIn } from '../sign-ins/signed-in.js';
import { createMemberLink } from './sign-in-links.js';

@ApiController('Sign-in', 'v1/members/:member/sign-in-link')
export class MemberLinksController {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
  ) {}

  @Post()
  @Requires('member:manage')
  @Responds('A link that signs the member in to this org, and to no other', MemberLink, 201)
  async create(
    @Caller() caller: Principal,
    @CallingSignIn() signInId: string | null,
    @MemberId() idOrEmail: string,
  ): Promise<MemberLink> {
    const link = await createMemberLink(this.db, this.config, caller, idOrEmail, signInId);
    const { member, url, expiresAt } = link;
    return { member: presentMember(member), url, expires_at: expiresAt.toISOString() };
  }
}
