import { containing, isUuid, pageBy, type Prisma, type Rows, type Tx } from '#platform';
import { Id, type Member, type MemberQuery, notFound, type Page } from '#protocol';
import { nameOfMember } from '../access/principal.js';
import type { AuditEntry } from '../audit/record-audit.js';

export async function requireMember(tx: Tx, idOrEmail: string): Promise<Rows.Member> {
  const where = isUuid(idOrEmail) ? { id: idOrEmail } : { email: idOrEmail.trim().toLowerCase() };
  const member = await tx.member.findFirst({ where });
  if (!member) throw notFound('member');
  return member;
}

export async function listMembers(
  tx: Tx,
  query: MemberQuery,
  among: Prisma.MemberWhereInput = {},
): Promise<Page<Member>> {
  const { q, role } = query;
  const paging = pageBy(query, 'id', 'asc', Id);
  const where = {
    ...among,
    role,
    OR: q === undefined ? undefined : [{ email: containing(q) }, { name: containing(q) }],
  };
  const rows = await tx.member.findMany(paging.select(where));
  return paging.toPage(rows, presentMember);
}

export function presentMember({ id, email, name, role, personId, createdAt }: Rows.Member): Member {
  return {
    id,
    email,
    name,
    role,
    has_signed_in: personId !== null,
    created_at: createdAt.toISOString(),
  };
}

export function targetOf(member: Rows.Member): AuditEntry['target'] {
  return { type: 'member', id: member.id, name: nameOfMember(member) };
}
