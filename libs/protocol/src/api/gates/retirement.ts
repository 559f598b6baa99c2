import { z } from 'zod';
import { Actor, Id, Name, namedObject, Text, Timestamp } from '../common.js';

const MAX_RETIRED_AT_ONCE = 5000;

export const Retirement = namedObject('Retirement', {
  id: Id,
  agent: z.string(),
  scenario_id: z.string(),
  reason: z.string(),
  approver: Actor,
  created_at: Timestamp,
});
export type Retirement = z.infer<typeof Retirement>;

export const NewRetirements = z.strictObject({
  agent: Name.optional().describe("Default: the project's only agent"),
  scenario_ids: z.array(Text.min(1)).min(1).max(MAX_RETIRED_AT_ONCE),
  reason: Text.trim().min(1),
});
export type NewRetirements = z.infer<typeof NewRetirements>;

export const Retirements = z.object({ retired: z.array(Retirement) });
export type Retirements = z.infer<typeof Retirements>;
