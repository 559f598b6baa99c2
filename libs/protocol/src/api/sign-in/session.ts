import { z } from 'zod';
import { Id, Name, namedObject, Timestamp } from '../common.js';
import { Role } from '../identity.js';

export const CSRF_HEADER = 'x-csrf-token';
/** Names the org that a request with the cookie acts in. A download names it as `?org=`. */
export const ORG_HEADER = 'x-rookery-org';

export const SignInMethods = z.object({
  oidc: z
    .object({
      name: z.string(),
      url: z
        .string()
        .describe('Send the browser here; `return_to` may name a path to come back to'),
    })
    .nullable()
    .describe('Null when people sign in by single-use links alone'),
});
export type SignInMethods = z.infer<typeof SignInMethods>;

export const SessionOrg = z.object({ id: Id, slug: z.string(), role: Role });

export const BrowserSession = namedObject('BrowserSession', {
  person: z.object({ id: Id, email: z.string().nullable(), name: z.string().nullable() }),
  org: SessionOrg.nullable().describe('The org that this request acted in'),
  orgs: z.array(SessionOrg),
  can_create_org: z.boolean(),
  csrf_token: z.string().describe('Send as X-CSRF-Token on writes. It changes with the org'),
  expires_at: Timestamp,
});
export type BrowserSession = z.infer<typeof BrowserSession>;

export const OrgChoice = z.object({ org: Name.describe("The org's slug or id") });
export type OrgChoice = z.infer<typeof OrgChoice>;

export const SignedOut = z.object({ signed_out: z.literal(true) });
export type SignedOut = z.infer<typeof SignedOut>;
