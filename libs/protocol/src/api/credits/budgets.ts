import { z } from 'zod';
import { Id, PageQuery, Timestamp } from '../common.js';
import { Credits } from './amounts.js';

export const DEFAULT_THRESHOLDS = [80];
export const MAX_THRESHOLDS = 10;

export const BudgetScope = z.enum(['org', 'project', 'member', 'token']);
export type BudgetScope = z.infer<typeof BudgetScope>;

export const Month = z.string().describe('A calendar month in UTC, as 2026-12');

export const Thresholds = z
  .array(z.number().int().min(1).max(100))
  .max(MAX_THRESHOLDS)
  .describe('Percentages of the limit at which to warn');

export const BudgetSettings = z.strictObject({
  limit: Credits.describe('Credits a calendar month (UTC). 0 stops all spending'),
  thresholds: Thresholds.optional().describe('Left as they are if absent; [80] for a new budget'),
});
export type BudgetSettings = z.infer<typeof BudgetSettings>;

export const Budget = z.object({
  id: Id,
  scope: BudgetScope,
  subject_id: Id.describe('The org, project, member or token'),
  subject_name: z.string(),
  month: Month,
  limit: Credits,
  spent: Credits,
  reserved: Credits,
  remaining: Credits,
  thresholds: Thresholds,
  state: z.enum(['ok', 'warning', 'exhausted']),
  warning: z.string().nullable().describe('A sentence for people, unless the state is `ok`'),
  resets_at: Timestamp,
  updated_at: Timestamp,
});
export type Budget = z.infer<typeof Budget>;

export const BudgetQuery = PageQuery.extend({ scope: BudgetScope.optional() });
export type BudgetQuery = z.infer<typeof BudgetQuery>;

export const BudgetRemoval = z.object({ removed: z.boolean().describe('False if there was none') });
export type BudgetRemoval = z.infer<typeof BudgetRemoval>;

export const AlertType = z.enum(['budget.threshold', 'budget.exhausted', 'credits.exhausted']);
export type AlertType = z.infer<typeof AlertType>;

export const AlertData = z.object({
  version: z.literal(1),
  org: z.string().describe("The org's slug"),
  message: z.string(),
  balance: Credits,
  budget: Budget.nullable().describe('As it stood then. Null with `credits.exhausted`'),
  threshold: z.number().int().nullable().describe('With `budget.threshold`'),
});
export type AlertData = z.infer<typeof AlertData>;

export const CreditAlert = z.object({
  id: Id,
  type: AlertType,
  data: AlertData,
  created_at: Timestamp,
});
export type CreditAlert = z.infer<typeof CreditAlert>;
