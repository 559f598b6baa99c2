import { z } from 'zod';
import { Id, Name, namedObject, PageQuery, Text, Timestamp } from '../common.js';
import { OrgSlug, ProjectParams, Role } from '../identity.js';

export const OwnOrg = z.object({ id: Id, slug: z.string(), role: Role });
export type OwnOrg = z.infer<typeof OwnOrg>;

export const NewOrg = z.strictObject({ slug: OrgSlug });
export type NewOrg = z.infer<typeof NewOrg>;

export const Member = namedObject('Member', {
  id: Id,
  email: z.string().nullable(),
  name: z.string().nullable(),
  role: Role,
  has_signed_in: z.boolean().describe('False while the member is known by email only'),
  created_at: Timestamp,
});
export type Member = z.infer<typeof Member>;

export const MemberParams = z.object({ member: Name.describe('The id or the email address') });

export const ProjectMemberParams = ProjectParams.extend(MemberParams.shape);
export type ProjectMemberParams = z.infer<typeof ProjectMemberParams>;

export const MemberQuery = PageQuery.extend({
  q: Text.optional().describe('Part of a name or an email address'),
  role: Role.optional(),
});
export type MemberQuery = z.infer<typeof MemberQuery>;

export const MemberChanges = z.strictObject({ role: Role });
export type MemberChanges = z.infer<typeof MemberChanges>;

export const MemberLink = z.object({
  member: Member,
  url: z.string().describe('Works once, and is shown only now'),
  expires_at: Timestamp,
});
export type MemberLink = z.infer<typeof MemberLink>;

export const RemovedMember = z.object({
  member: Member,
  ended_tokens: z
    .array(z.object({ id: Id, name: z.string() }))
    .describe('Those that the member had made'),
});
export type RemovedMember = z.infer<typeof RemovedMember>;
