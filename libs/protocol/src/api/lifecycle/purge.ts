import { z } from 'zod';
import { Digest } from '../../codec/manifest.js';
import { Actor, Count, Id, namedObject, Text, Timestamp, TreePath } from '../common.js';

export const PurgeRequest = z.strictObject({
  tree: Digest.describe('Any tree of the project that has the file'),
  path: TreePath,
  reason: Text.min(1).describe('Shown to every reader of the project; never the secret itself'),
  dry_run: z.boolean().default(false).describe('Only say what it would reach'),
  force: z.boolean().default(false).describe('Even if it reaches a baseline, or other files'),
});
export type PurgeRequest = z.infer<typeof PurgeRequest>;

export const Purge = namedObject('Purge', {
  id: Id,
  tree: Digest,
  path: z.string(),
  size: Count,
  chunks: z.array(Digest).describe('For a file of up to 512 KiB, the one is its own SHA-256'),
  reason: z.string(),
  purged_by: Actor,
  purged_at: Timestamp,
  erased_at: Timestamp.nullable().describe('When the last pack that held it was deleted'),
});
export type Purge = z.infer<typeof Purge>;

export const PurgeReach = z.object({
  copies: Count.describe('Files with the same content, in any tree of the project'),
  other_files: Count.describe('Files that share a chunk with it, and so are lost too'),
  runs: Count,
  receipts: Count,
  versions: Count,
  baselines: z.array(Id).describe('Runs that will no longer serve as a baseline'),
});
export type PurgeReach = z.infer<typeof PurgeReach>;

export const Purged = z.object({
  purge: Purge.nullable().describe('Null for a dry run'),
  reach: PurgeReach,
});
export type Purged = z.infer<typeof Purged>;
