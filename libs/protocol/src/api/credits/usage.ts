import { z } from 'zod';
import { Count, Id, Name } from '../common.js';

export const MAX_USAGE_ROWS = 50_000;

export const UsageDimension = z.enum(['day', 'project', 'member', 'token', 'model', 'purpose']);
export type UsageDimension = z.infer<typeof UsageDimension>;

/** The others are subjects, with an id and a name. */
export function isTextDimension(name: UsageDimension): name is 'day' | 'model' | 'purpose' {
  return name === 'day' || name === 'model' || name === 'purpose';
}

const Day = z.iso
  .date('must be a date such as 2026-12-31')
  .refine((day) => day >= '2000', 'must be in 2000 or later');

const Dimensions = z
  .string()
  .transform((list) => [...new Set(list.split(',').map((name) => name.trim().toLowerCase()))])
  .pipe(z.array(UsageDimension));

export const UsageQuery = z.object({
  by: Dimensions.prefault('day').describe(
    'Any of day, project, member, token, model, purpose; with commas',
  ),
  from: Day.optional().describe('The first day (UTC). Default: the first of the month of `to`'),
  to: Day.optional().describe('The last day (UTC). Default: today'),
  project: Name.optional(),
  member: Name.optional().describe('An id or an email address'),
  token: Name.optional().describe('The id or name of a token or of a CI trust'),
  model: Name.optional(),
});
export type UsageQuery = z.infer<typeof UsageQuery>;

export const UsageTotals = z.object({
  calls: Count,
  input_tokens: Count,
  output_tokens: Count,
  credits: z.number(),
  credits_micro: Count,
});
export type UsageTotals = z.infer<typeof UsageTotals>;

const Subject = z
  .object({ id: Id, name: z.string().nullable().describe('Null once it is deleted') })
  .nullable()
  .optional();

export const UsageRow = z
  .object({
    day: z.string().optional(),
    project: Subject,
    member: Subject,
    token: Subject,
    model: z.string().optional(),
    purpose: z.string().optional().describe('Such as judge, explore, generate or rca'),
    ...UsageTotals.shape,
  })
  .describe('Has the dimensions that were asked for');
export type UsageRow = z.infer<typeof UsageRow>;

export const UsageReport = z.object({
  from: z.string(),
  to: z.string(),
  by: z.array(UsageDimension),
  rows: z.array(UsageRow),
  totals: UsageTotals,
});
export type UsageReport = z.infer<typeof UsageReport>;
