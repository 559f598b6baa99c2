import { z } from 'zod';
import { Id, Name, namedObject, PageQuery, Timestamp } from '../common.js';

export const MAX_RESTORED_AT_ONCE = 100;

/** A run or a receipt that no sync stores again until it is restored. */
export const Tombstone = namedObject('Tombstone', {
  id: Id.describe('The hosted id that it had'),
  kind: z.enum(['run', 'receipt']),
  agent: z.string().nullable(),
  local_id: z.string(),
  cause: z.enum(['deleted', 'expired']),
  deleted_at: Timestamp,
});
export type Tombstone = z.infer<typeof Tombstone>;

export const TombstoneQuery = PageQuery.extend({
  name: Name.optional().describe('A local or a hosted id'),
  agent: Name.optional().describe("An agent's local id"),
});
export type TombstoneQuery = z.infer<typeof TombstoneQuery>;

export const RestoreRequest = z.strictObject({ ids: z.array(Id).min(1).max(MAX_RESTORED_AT_ONCE) });
export type RestoreRequest = z.infer<typeof RestoreRequest>;

export const Restored = z.object({
  restored: z.array(Tombstone).describe('Those of the ids that were deleted until now'),
});
export type Restored = z.infer<typeof Restored>;
