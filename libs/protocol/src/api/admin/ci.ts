import { z } from 'zod';
import { Actor, Count, Id, Name, namedObject, PageQuery, Text, Timestamp } from '../common.js';
import { OrgSlug } from '../identity.js';
import { ProjectRef } from './me.js';
import { PinnedProjects, Scopes } from './tokens.js';

const MAX_JOB_TOKEN_LENGTH = 16_384;
const MAX_EXTRA_CLAIMS = 20;

export const CiProvider = z.enum(['github', 'gitlab']);
export type CiProvider = z.infer<typeof CiProvider>;

export const CiTrust = namedObject('CiTrust', {
  id: Id,
  name: z.string(),
  provider: CiProvider,
  issuer: z.string(),
  audience: z.string().describe("What a job's OIDC token must be issued for"),
  repository: z.string(),
  ref: z.string().nullable(),
  environment: z.string().nullable(),
  claims: z.record(z.string(), z.string()),
  scopes: z.array(z.string()),
  projects: z.array(ProjectRef),
  lifetime_minutes: Count,
  created_by: Actor,
  created_at: Timestamp,
  last_used_at: Timestamp.nullable(),
});
export type CiTrust = z.infer<typeof CiTrust>;

/** Anyone can make a repository at these providers, so its owner is never a wildcard. */
const Repository = Name.regex(
  /^[\w.-]+(\/[\w.*+-]+)+$/,
  'must be OWNER/NAME, not a URL, with no * in the owner',
).refine((path) => !path.endsWith('.git'), 'must not end in .git');

// Strict, because a misspelt condition would otherwise trust more jobs than were meant.
export const NewCiTrust = z.strictObject({
  name: Name,
  provider: CiProvider,
  issuer: Text.regex(/^https?:\/\/[^\s?#]+$/, 'must be a URL without a query')
    .optional()
    .describe("For a self-hosted provider; the public service's unless given"),
  repository: Repository.describe('`*` stands for any text, here and in the other conditions'),
  ref: Name.optional().describe('A branch, or a full ref such as `refs/tags/v*`'),
  environment: Name.optional(),
  claims: z
    .record(z.string().regex(/^[a-z]\w{0,63}$/i), Text.min(1))
    .refine(
      (claims) => Object.keys(claims).length <= MAX_EXTRA_CLAIMS,
      `has more than ${MAX_EXTRA_CLAIMS} claims`,
    )
    .default({})
    .describe('Further claims that must match, such as `repository_id`'),
  projects: PinnedProjects,
  scopes: Scopes,
  lifetime_minutes: z.number().int().min(1).max(720).default(60),
});
export type NewCiTrust = z.infer<typeof NewCiTrust>;

export const CiTrustQuery = PageQuery.extend({ project: Name.optional() });
export type CiTrustQuery = z.infer<typeof CiTrustQuery>;

export const CiExchange = z.object({
  org: OrgSlug,
  token: z.string().trim().min(1).max(MAX_JOB_TOKEN_LENGTH).describe("The job's OIDC token"),
  project: Name.optional().describe('Picks among several trusts that match the job'),
});
export type CiExchange = z.infer<typeof CiExchange>;

export const CiGrant = z.object({
  token: z.string(),
  expires_at: Timestamp,
  trust: z.object({ id: Id, name: z.string() }),
  projects: z.array(ProjectRef),
  scopes: z.array(z.string()),
});
export type CiGrant = z.infer<typeof CiGrant>;
