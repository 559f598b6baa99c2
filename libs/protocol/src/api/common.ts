import { z } from 'zod';
import { findPathProblem } from '../codec/paths.js';
import { Limits, MAX_NAME_LENGTH, MAX_PAGE_SIZE } from '../limits.js';

/** Text that Postgres can hold. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

export const Text = z.string().max(2000).refine(isStorable, 'must be valid Unicode without NUL');

export const Name = Text.min(1).max(MAX_NAME_LENGTH);

export const TreePath = z.string().superRefine((path, context) => {
  const problem = findPathProblem(path);
  if (problem !== null) {
    context.addIssue({ code: 'custom', message: `is not a safe path: ${problem}` });
  }
});

export const Id = z.uuid();

/** Postgres has no year 0, and an offset can carry a date past 9999. */
function hasStorableYear(text: string): boolean {
  const year = new Date(text).getUTCFullYear();
  return year >= 1 && year <= 9999;
}

const YEARS = 'must be in the years 1 to 9999';
export const Timestamp = z.iso.datetime().refine(hasStorableYear, YEARS);
/** A time that a caller gives, in any zone. */
export const Instant = z.iso.datetime({ offset: true }).refine(hasStorableYear, YEARS);

export const Count = z.number().int().nonnegative();
export const Rate = z.number().min(0).max(1).nullable().describe('0 to 1; null when empty');

/** A version or revision number in a URL. */
export const Ordinal = z.coerce
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);
export const Flag = z.stringbool();

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).default(100),
  cursor: z.string().max(4000).optional().describe('`next_cursor` of the page before'),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export const Commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** Stands for the digest of uncommitted changes where the files have been edited since. */
export const UNKNOWN_CHANGES = 'unknown';

export const Changes = z
  .string()
  .regex(/^([0-9a-f]{64}|unknown)$/)
  .describe('The SHA-256 of the uncommitted changes, or `unknown`');

/** The code that a run is evidence of. */
export const TestedCode = z.object({ commit: Commit, changes: Changes.optional() });
export type TestedCode = z.infer<typeof TestedCode>;

export const GitRef = z
  .object({
    commit: Commit.nullable(),
    changes: Changes.optional(),
    branch: Name.nullable().describe('Null when detached, or on a tag'),
    default_branch: Name.nullable(),
    pull_request: z.boolean(),
  })
  .describe('The checkout at the time of upload, as the client reported it');
export type GitRef = z.infer<typeof GitRef>;

export const CiIdentity = z
  .object({
    issuer: z.string(),
    repository: z.string().nullable(),
    commit: z.string().nullable(),
    branch: z.string().nullable().describe('Null on a tag or a pull request'),
    pull_request: z.boolean(),
    claims: z.record(z.string(), z.string()),
  })
  .describe("From a CI job's OIDC token, whose signature the server verified");
export type CiIdentity = z.infer<typeof CiIdentity>;

export const Actor = z.object({
  kind: z.enum(['person', 'service', 'ci', 'operator']),
  id: z.string(),
  name: z.string(),
  ci: CiIdentity.optional().describe('With the kind `ci`'),
});
export type Actor = z.infer<typeof Actor>;

export const Warning = z.object({ path: z.string(), code: z.string(), message: z.string() });
export type Warning = z.infer<typeof Warning>;

export const FieldProblem = z.object({
  field: z
    .string()
    .describe('Such as `name` or `settings.min_pass_rate`. Empty for the whole body'),
  message: z.string(),
});
export type FieldProblem = z.infer<typeof FieldProblem>;

export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number().int(),
  detail: z.string(),
  code: z.string().describe('Stable; docs/developing/api.md lists them'),
  remedy: z.string(),
  retryable: z.boolean(),
  request_id: z.string(),
  fields: z.array(FieldProblem).optional().describe('With `invalid_request`'),
  missing_blobs: z.array(z.string()).optional().describe('With `blobs_missing`'),
});
export type Problem = z.infer<typeof Problem>;

export const Meta = z.object({ version: z.string(), protocol_version: Count, limits: Limits });
export type Meta = z.infer<typeof Meta>;

export const Health = z.object({ ok: z.boolean(), checks: z.record(z.string(), z.boolean()) });
export type Health = z.infer<typeof Health>;

/** An object that the OpenAPI document describes once, and refers to by this name. */
export function namedObject<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
): z.ZodObject<Shape> {
  return z.object(shape).meta({ id: name });
}
