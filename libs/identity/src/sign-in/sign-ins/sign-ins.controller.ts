import { Delete, Get, Query } from '@nestjs/common';
import { ApiController, Responds, SignInId } from '#platform';
import { type Page, pageOf, SignIn, SignInQuery } from '#protocol';
import { Caller } from '../../access/authentication.js';
import { Requires } from '../../access/declare-access.js';
import type { Principal } from '../../access/principal.js';
import { SignInsService } from './sign-ins.service.js';
import { CallingSignIn } from './signed-in.js';

@ApiController('Sign-in', 'v1/sign-ins')
export class SignInsController {
  constructor(private readonly signIns: SignInsService) {}

  @Get()
  @Requires('self:manage')
  @Responds('The browsers and CLIs that are signed in to the org, newest first', pageOf(SignIn))
  list(
    @Caller() caller: Principal,
    @Query({ schema: SignInQuery }) query: SignInQuery,
    @CallingSignIn() current: string | null,
  ): Promise<Page<SignIn>> {
    return this.signIns.list(caller, query, current);
  }

  @Delete(':sign_in')
  @Requires('self:manage')
  @Responds("End one's own sign-in or, as an admin, another member's", SignIn)
  revoke(
    @Caller() caller: Principal,
    @SignInId() id: string,
    @CallingSignIn() current: string | null,
  ): Promise<SignIn> {
    return this.signIns.revoke(caller, id, current);
  }
}
