import { z } from 'zod';
import { Actor, Count, Id, namedObject, Timestamp } from '../common.js';

export const Baseline = namedObject('Baseline', {
  agent: z.string(),
  source: z.enum(['pinned', 'latest_passing']),
  run_id: Id,
  local_id: z.string(),
  revision: Count,
  pinned_by: Actor.nullable(),
  pinned_at: Timestamp.nullable(),
});
export type Baseline = z.infer<typeof Baseline>;

export const BaselineAnswer = z.object({ baseline: Baseline.nullable() });
export type BaselineAnswer = z.infer<typeof BaselineAnswer>;

export const BaselinePin = z.strictObject({
  run_id: Id,
  revision: z.int32().min(1).optional().describe('Default: the latest'),
});
export type BaselinePin = z.infer<typeof BaselinePin>;
