import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import {
  containing,
  Database,
  isUuid,
  newestFirst,
  type Prisma,
  SecretBox,
  type Tx,
} from '#platform';
import {
  type CreatedToken,
  type NewToken,
  notFound,
  type Page,
  Token,
  type TokenQuery,
} from '#protocol';
import { grantScopes } from '../access/grants.js';
import { can, memberIdOf, type Principal, requireMayManage } from '../access/principal.js';
import { type AuditEntry, recordAudit } from '../audit/record-audit.js';
import type { Idempotency } from '../idempotency/idempotency-key.js';
import { once } from '../idempotency/once.js';
import { loadProjectRefs, soleProjectOf } from '../projects/project-refs.js';
import { ProjectsService } from '../projects/projects.service.js';
import { visibleProjects } from '../projects/visible-projects.js';
import { chooseExpiry } from './token-expiry.js';
import { inState, makerOf, type MemberToken, presentToken } from './token-rows.js';
import { deriveSecret, generateSecret, storedFormOf } from './token-secret.js';

const include = { member: true };

@Injectable()
export class TokensService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly secrets: SecretBox,
  ) {}

  list(caller: Principal, query: TokenQuery): Promise<Page<Token>> {
    const { q, kind, state, project } = query;
    return this.db.inTenant(caller.orgId, async (tx) => {
      const pinnedTo =
        project === undefined ? null : await this.projects.require(tx, caller, project);
      const where = {
        AND: [visibleTokens(caller), state ? inState(state) : {}],
        kind,
        name: q === undefined ? undefined : containing(q),
        projectIds: pinnedTo ? { has: pinnedTo.id } : undefined,
      };
      const paging = newestFirst(query);
      const rows = await tx.token.findMany({ ...paging.select(where), include });
      const refsOf = await loadProjectRefs(tx, rows, visibleProjects(caller));
      return paging.toPage(rows, (row) => presentToken(row, refsOf(row)));
    });
  }

  get(caller: Principal, id: string): Promise<Token> {
    return this.db.inTenant(caller.orgId, async (tx) =>
      present(tx, caller, await requireToken(tx, caller, id)),
    );
  }

  async create(
    caller: Principal,
    wanted: NewToken,
    idempotency: Idempotency,
  ): Promise<CreatedToken> {
    // A repeat must get the secret too, and the stored answer must not hold it. So it is derived.
    const random = generateSecret();
    const secretOf = (id: string): string =>
      idempotency
        ? deriveSecret(this.secrets.deriveKey('service-token'), `${id}:${idempotency.key}`)
        : random;
    const token = await this.db.inTenant(caller.orgId, (tx) =>
      once(tx, caller, idempotency, Token, () => this.insert(tx, caller, wanted, secretOf)),
    );
    return { ...token, secret: secretOf(token.id) };
  }

  revoke(caller: Principal, id: string): Promise<Token> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const token = await requireToken(tx, caller, id);
      // It may be an owner's only way in.
      if (token.kind === 'personal' && token.memberId !== caller.memberId) {
        requireMayManage(caller, makerOf(token).role);
      }
      const { count } = await tx.token.updateMany({
        where: { id, revokedAt: null },
        data: { revokedAt: new Date() },
      });
      if (count > 0) {
        await recordAudit(tx, caller, { action: 'token.revoke', ...aboutToken(token) });
      }
      return present(tx, caller, await requireToken(tx, caller, id));
    });
  }

  private async insert(
    tx: Tx,
    caller: Principal,
    wanted: NewToken,
    secretOf: (id: string) => string,
  ): Promise<Token> {
    const id = uuid();
    const row = await tx.token.create({
      include,
      data: {
        id,
        orgId: caller.orgId,
        kind: 'service',
        memberId: memberIdOf(caller),
        name: wanted.name,
        permissions: grantScopes(caller, wanted.scopes, { isPinned: !wanted.all_projects }),
        projectIds: await this.projects.requireAll(tx, caller, wanted.projects ?? []),
        expiresAt: chooseExpiry(wanted.expires_at, Date.now()),
        ...storedFormOf(secretOf(id)),
      },
    });
    const token = await present(tx, caller, row);
    const { scopes, projects, expires_at } = token;
    await recordAudit(tx, caller, {
      action: 'token.create',
      ...aboutToken(row),
      details: { scopes, projects, expires_at },
    });
    return token;
  }
}

/** The short tokens of CI jobs are not listed: they end with their trust. */
function visibleTokens(caller: Principal): Prisma.TokenWhereInput {
  return can(caller, 'token:manage') ? { kind: { not: 'ci' } } : { memberId: memberIdOf(caller) };
}

async function requireToken(tx: Tx, caller: Principal, id: string): Promise<MemberToken> {
  const token =
    isUuid(id) && (await tx.token.findFirst({ where: { id, ...visibleTokens(caller) }, include }));
  if (!token) throw notFound('token');
  return token;
}

async function present(tx: Tx, caller: Principal, token: MemberToken): Promise<Token> {
  const refsOf = await loadProjectRefs(tx, [token], visibleProjects(caller));
  return presentToken(token, refsOf(token));
}

function aboutToken(token: MemberToken): Pick<AuditEntry, 'target' | 'projectId'> {
  return {
    target: { type: 'token', id: token.id, name: token.name },
    projectId: soleProjectOf(token),
  };
}
