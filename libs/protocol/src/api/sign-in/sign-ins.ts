import { z } from 'zod';
import { Flag, Id, namedObject, PageQuery, Timestamp } from '../common.js';

export const SignInKind = z.enum(['browser', 'cli']);
export type SignInKind = z.infer<typeof SignInKind>;

export const SignIn = namedObject('SignIn', {
  id: Id,
  kind: SignInKind,
  member: z.object({ id: Id, email: z.string().nullable() }),
  device: z.string().describe("The browser's user agent or the machine's name, as it gave it"),
  address: z.string().describe('The IP address that it began from'),
  current: z.boolean().describe('Whether this request came through it'),
  created_at: Timestamp,
  last_used_at: Timestamp.describe('To the minute'),
  expires_at: Timestamp,
});
export type SignIn = z.infer<typeof SignIn>;

export const SignInQuery = PageQuery.extend({
  all: Flag.optional().describe("Every member's, not only the caller's. For admins"),
  member: Id.optional().describe("One member's. Another's is for admins"),
  kind: SignInKind.optional(),
});
export type SignInQuery = z.infer<typeof SignInQuery>;
