import { z } from 'zod';
import { Id, PageQuery, Text, Timestamp } from '../common.js';
import { Role } from '../identity.js';

export const MAX_INVITATION_DAYS = 30;

/** ASCII alone, checked before folding: some other letters fold to ASCII ones. */
export const EmailAddress = z
  .string()
  .trim()
  .max(254)
  .regex(z.regexes.html5Email, 'must be an email address')
  .toLowerCase();

export const Invitation = z.object({
  id: Id,
  email: z.string(),
  role: Role,
  invited_by: z.string(),
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type Invitation = z.infer<typeof Invitation>;

export const IssuedInvitation = Invitation.extend({
  url: z.string().describe('Works once, and is shown only now'),
});
export type IssuedInvitation = z.infer<typeof IssuedInvitation>;

export const NewInvitation = z.object({
  email: EmailAddress,
  role: Role.default('member'),
  expires_in_days: z.number().int().min(1).max(MAX_INVITATION_DAYS).default(7),
});
export type NewInvitation = z.infer<typeof NewInvitation>;

export const InvitationQuery = PageQuery.extend({
  q: Text.optional().describe('Part of an address'),
});
export type InvitationQuery = z.infer<typeof InvitationQuery>;
