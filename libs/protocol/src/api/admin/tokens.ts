import { z } from 'zod';
import { Id, Instant, Name, namedObject, PageQuery, Text, Timestamp } from '../common.js';
import { ProjectRef } from './me.js';
import { Permission } from './permissions.js';

export const DEFAULT_TOKEN_DAYS = 90;
export const MAX_TOKEN_DAYS = 366;
export const MAX_PINNED_PROJECTS = 100;

/** Enough to sync and gate, and nothing that spends credits. */
export const DEFAULT_SCOPES: Permission[] = ['evidence:read', 'evidence:write', 'gate:decide'];

export const Scopes = z.array(Permission).min(1).max(100).default(DEFAULT_SCOPES);
export const PinnedProjects = z
  .array(Name)
  .min(1)
  .max(MAX_PINNED_PROJECTS)
  .describe('Hosted or local ids');

export const TokenState = z.enum(['active', 'expired', 'revoked']);
export type TokenState = z.infer<typeof TokenState>;

const TokenKind = z.enum(['service', 'personal']).describe('A personal token acts as its member');

const tokenFields = {
  id: Id,
  kind: TokenKind,
  name: z.string(),
  hint: z.string().nullable().describe("The secret's prefix and last characters"),
  state: TokenState,
  scopes: z
    .array(z.string())
    .describe("What it was given, as far as its maker's role still allows"),
  projects: z.array(ProjectRef).nullable().describe('Null when it is not pinned'),
  maker: z.object({ id: Id, name: z.string() }),
  created_at: Timestamp,
  expires_at: Timestamp.nullable(),
  last_used_at: Timestamp.nullable().describe('To the minute'),
  revoked_at: Timestamp.nullable(),
};

export const Token = namedObject('Token', tokenFields);
export type Token = z.infer<typeof Token>;

export const CreatedToken = z.object({
  ...tokenFields,
  secret: z.string().describe('Shown only here'),
});
export type CreatedToken = z.infer<typeof CreatedToken>;

// Strict, because a misspelt limit would otherwise be a limit that does not apply.
export const NewToken = z
  .strictObject({
    name: Name,
    projects: PinnedProjects.optional(),
    all_projects: z.boolean().default(false).describe('Instead of `projects`'),
    scopes: Scopes,
    expires_at: Instant.optional().describe(
      `In ${DEFAULT_TOKEN_DAYS} days unless given, and in ${MAX_TOKEN_DAYS} at most`,
    ),
  })
  .refine(
    (token) => token.all_projects === (token.projects === undefined),
    'Give either projects or all_projects',
  );
export type NewToken = z.infer<typeof NewToken>;

export const TokenQuery = PageQuery.extend({
  q: Text.optional().describe('Part of a name'),
  kind: TokenKind.optional(),
  state: TokenState.optional(),
  project: Name.optional().describe('Only those pinned to this project'),
});
export type TokenQuery = z.infer<typeof TokenQuery>;
