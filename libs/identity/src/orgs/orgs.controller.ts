import { Body, Get, Post } from '@nestjs/common';
import { ApiController, Config, Database, Responds } from '#platform';
import { NewOrg, OwnOrg, type Page, pageOf } from '#protocol';
import { CallingPerson, type SignedInPerson } from '../access/authentication.js';
import { SignedIn } from '../access/declare-access.js';
import { findMemberships } from '../members/memberships.js';
import { createOrg } from './create-org.js';

@ApiController('Identity', 'v1/orgs')
export class OrgsController {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
  ) {}

  @Get()
  @SignedIn()
  @Responds('The orgs that the person belongs to', pageOf(OwnOrg))
  async list(@CallingPerson() person: SignedInPerson): Promise<Page<OwnOrg>> {
    const memberships = await findMemberships(this.db, person);
    const items = memberships.map(({ orgId, slug, role }) => ({ id: orgId, slug, role }));
    return { items, next_cursor: null };
  }

  @Post()
  @SignedIn()
  @Responds('A new org, which the person owns', OwnOrg, 201)
  async create(
    @CallingPerson() person: SignedInPerson,
    @Body({ schema: NewOrg }) { slug }: NewOrg,
  ): Promise<OwnOrg> {
    const { orgId, role } = await createOrg(this.db, this.config, person, slug);
    return { id: orgId, slug, role };
  }
}
