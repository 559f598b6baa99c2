import { Get } from '@nestjs/common';
import { ApiController, Database, Responds } from '#platform';
import { Me } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Authenticated } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { visibleProjects } from '../projects/visible-projects.js';

@ApiController('Identity', 'v1/me')
export class MeController {
  constructor(private readonly db: Database) {}

  @Get()
  @Authenticated()
  @Responds('Whom the credential belongs to, and what it may do', Me)
  get(@Caller() caller: Principal): Promise<Me> {
    const { orgId, memberId } = caller;
    return this.db.inTenant(orgId, async (tx) => {
      const { id, slug } = await tx.org.findUniqueOrThrow({ where: { id: orgId } });
      const member =
        memberId === null ? null : await tx.member.findUnique({ where: { id: memberId } });
      const pinned =
        caller.projects.pinned &&
        (await tx.project.findMany({
          where: visibleProjects(caller),
          orderBy: { localId: 'asc' },
        }));
      return {
        org: { id, slug },
        actor: caller.actor,
        member_id: memberId,
        email: member?.email ?? null,
        role: caller.role,
        scopes: [...caller.permissions],
        projects: pinned?.map((project) => ({ id: project.id, local_id: project.localId })) ?? null,
        expires_at: caller.expiresAt?.toISOString() ?? null,
      };
    });
  }
}
