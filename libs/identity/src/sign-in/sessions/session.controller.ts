import { Body, Delete, Get, Put, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ApiController, Config, Database, Responds } from '#platform';
import { BrowserSession, OrgChoice, SignedOut, SignInMethods } from '#protocol';
import { Public, SignedIn } from '../../access/declare-access.js';
import { findMemberships } from '../../members/memberships.js';
import { whyNoNewOrg } from '../../orgs/create-org.js';
import { visitorOf } from '../visitor.js';
import { Csrf } from './csrf.js';
import { CallingSession } from './session.strategy.js';
import { signInMethods } from './sign-in-methods.js';
import { type Session, SessionsService } from './sessions.service.js';

@ApiController('Sign-in', 'v1')
export class SessionController {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly sessions: SessionsService,
    private readonly csrf: Csrf,
  ) {}

  @Get('sign-in-methods')
  @Public()
  @Responds('How people sign in to this server', SignInMethods)
  methods(): SignInMethods {
    return signInMethods(this.config);
  }

  @Get('session')
  @SignedIn()
  @Responds("Whom the browser's cookie belongs to, and their orgs", BrowserSession)
  get(@CallingSession() session: Session): Promise<BrowserSession> {
    return this.present(session);
  }

  @Put('session/org')
  @SignedIn()
  @Responds("Make the cookie act in another of the person's orgs", BrowserSession)
  async switchOrg(
    @CallingSession() session: Session,
    @Body({ schema: OrgChoice }) { org }: OrgChoice,
    @Req() request: FastifyRequest,
  ): Promise<BrowserSession> {
    return this.present(await this.sessions.switchOrg(session, org, visitorOf(request)));
  }

  @Delete('session')
  @SignedIn()
  @Responds('Sign the browser out', SignedOut)
  async signOut(
    @CallingSession() session: Session,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SignedOut> {
    await this.sessions.end(reply, session);
    return { signed_out: true };
  }

  private async present(session: Session): Promise<BrowserSession> {
    const { id, email, name } = session.person;
    const memberships = await findMemberships(this.db, session.person);
    const orgs = memberships.map(({ orgId, slug, role }) => ({ id: orgId, slug, role }));
    return {
      person: { id, email, name },
      org: orgs.find((org) => org.id === session.member?.orgId) ?? null,
      orgs,
      can_create_org: whyNoNewOrg(this.config, session.person, memberships) === null,
      csrf_token: this.csrf.tokenOf(session),
      expires_at: session.expiresAt.toISOString(),
    };
  }
}
