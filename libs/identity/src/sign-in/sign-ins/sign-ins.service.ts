import { Injectable } from '@nestjs/common';
import { Database, newestFirst, type Rows } from '#platform';
import { notFound, type Page, type SignIn, type SignInQuery } from '#protocol';
import {
  can,
  memberIdOf,
  type Principal,
  requireMayManage,
  requirePermission,
} from '../../access/principal.js';
import { unexpired } from '../expiry.js';
import { endSignIn, kindOf } from './sign-in-rows.js';

const SESSION_OF_KIND = { cli: null, browser: { not: null } };

@Injectable()
export class SignInsService {
  constructor(private readonly db: Database) {}

  list(caller: Principal, query: SignInQuery, current: string | null): Promise<Page<SignIn>> {
    const memberId = query.member ?? (query.all ? undefined : memberIdOf(caller));
    if (memberId !== caller.memberId) requirePermission(caller, 'token:manage');
    const paging = newestFirst(query);
    const where = {
      memberId,
      sessionId: query.kind && SESSION_OF_KIND[query.kind],
      ...unexpired(),
    };
    return this.db.inTenant(caller.orgId, async (tx) => {
      const rows = await tx.signIn.findMany(paging.select(where));
      const members = await tx.member.findMany({
        where: { id: { in: rows.map((row) => row.memberId) } },
      });
      const emails = new Map(members.map(({ id, email }) => [id, email]));
      return paging.toPage(rows, (row) => present(row, emails.get(row.memberId) ?? null, current));
    });
  }

  revoke(caller: Principal, id: string, current: string | null): Promise<SignIn> {
    const memberId = can(caller, 'token:manage') ? undefined : memberIdOf(caller);
    return this.db.inTenant(caller.orgId, async (tx) => {
      const signIn = await tx.signIn.findFirst({ where: { id, memberId } });
      if (!signIn) throw notFound('sign-in');
      const member = await tx.member.findUniqueOrThrow({ where: { id: signIn.memberId } });
      // Where links are the only way in, this would let an admin lock an owner out.
      if (member.id !== caller.memberId) requireMayManage(caller, member.role);
      await endSignIn(tx, caller, signIn, 'revoked');
      return present(signIn, member.email, current);
    });
  }
}

function present(signIn: Rows.SignIn, email: string | null, current: string | null): SignIn {
  return {
    id: signIn.id,
    kind: kindOf(signIn),
    member: { id: signIn.memberId, email },
    device: signIn.device,
    address: signIn.address,
    current: signIn.id === current,
    created_at: signIn.createdAt.toISOString(),
    last_used_at: signIn.lastUsedAt.toISOString(),
    expires_at: signIn.expiresAt.toISOString(),
  };
}
