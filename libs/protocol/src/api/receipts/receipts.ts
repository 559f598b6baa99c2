import { z } from 'zod';
import { Digest } from '../../codec/manifest.js';
import { Actor, Count, GitRef, Id, Name, PageQuery, Timestamp } from '../common.js';
import { FileEntry } from '../files.js';
import { TreeRef } from '../sync.js';
import {
  ReceiptCheck,
  ReceiptFinding,
  ReceiptGrade,
  ReceiptReason,
  ReceiptResult,
  ReceiptVerification,
  RecordedGit,
} from './grade.js';

export const MAX_RECEIPTS_PER_COMMIT = 100;

export const ReceiptParams = z.object({ receipt: Name.describe('The hosted id') });

export const ReceiptsCommit = z.object({
  git: GitRef.nullable().default(null),
  receipts: z
    .array(z.object({ local_id: Name.describe("The name of the receipt's folder"), tree: TreeRef }))
    .min(1)
    .max(MAX_RECEIPTS_PER_COMMIT),
});
export type ReceiptsCommit = z.infer<typeof ReceiptsCommit>;

export const ReceiptLock = z
  .enum(['none', 'locked', 'unlocked'])
  .describe('`none`: the project locks no spec. `unlocked`: it does, and none covers this receipt');

export const HostedReceipt = z.object({
  id: Id,
  project_id: Id,
  local_id: z.string(),
  reused_local_id: z.boolean().describe('Another receipt has this local id and other content'),
  tree: Digest.describe("The digest of the receipt's manifest"),
  redacted: z.boolean(),
  verification: ReceiptVerification,
  result: ReceiptResult.nullable().describe('Recomputed, locked checks included; null if pending'),
  claimed_result: ReceiptResult.nullable(),
  scenario: z.string().nullable(),
  world: z.string().nullable(),
  spec_digest: Digest.nullable(),
  source_digest: Digest.nullable(),
  seed: Count.nullable(),
  lock: ReceiptLock,
  git: GitRef.nullable(),
  uploaded_by: Actor,
  started_at: Timestamp.nullable(),
  created_at: Timestamp,
  verified_at: Timestamp.nullable(),
});
export type HostedReceipt = z.infer<typeof HostedReceipt>;

/** What verification works out. The server stores it in this shape. */
export const ReceiptReport = z.object({
  reasons: z.array(ReceiptReason).describe('Why the result is no pass'),
  failing_checks: z.array(ReceiptCheck).describe("Of the receipt's own spec, then the locked one"),
  findings: z.array(ReceiptFinding),
  grade: ReceiptGrade.nullable().describe("By the receipt's own spec"),
  locked_grade: ReceiptGrade.nullable(),
  locked_spec: z.object({ id: Id, name: z.string(), spec_digest: Digest }).nullable(),
  recorded_git: RecordedGit.nullable().describe('The checkout at the time of recording'),
});
export type ReceiptReport = z.infer<typeof ReceiptReport>;

export const ReceiptDetail = HostedReceipt.extend({
  ...ReceiptReport.shape,
  file: FileEntry.describe('As uploaded, with its events, states and output'),
});
export type ReceiptDetail = z.infer<typeof ReceiptDetail>;

export const ReceiptCommitted = HostedReceipt.extend({ outcome: z.enum(['created', 'current']) });
export type ReceiptCommitted = z.infer<typeof ReceiptCommitted>;

export const ReceiptLookup = z.object({ trees: z.array(Digest).max(MAX_RECEIPTS_PER_COMMIT) });
export type ReceiptLookup = z.infer<typeof ReceiptLookup>;

export const DeletedReceipts = z.object({
  deleted: z
    .array(Digest)
    .describe('Trees of deleted or expired receipts, which are not stored again'),
});
export type DeletedReceipts = z.infer<typeof DeletedReceipts>;

export const ReceiptsCommitted = DeletedReceipts.extend({
  receipts: z.array(ReceiptCommitted).describe('All but the deleted, in the order sent'),
});
export type ReceiptsCommitted = z.infer<typeof ReceiptsCommitted>;

export const ReceiptQuery = PageQuery.extend({
  ids: z
    .string()
    .transform((ids) => ids.split(','))
    .pipe(z.array(Id).max(MAX_RECEIPTS_PER_COMMIT))
    .optional()
    .describe('Hosted ids, with commas between them'),
  local_id: Name.optional(),
  scenario: Name.optional(),
  world: Name.optional(),
  result: ReceiptResult.optional(),
  verification: ReceiptVerification.optional(),
  branch: Name.optional(),
  commit: Name.optional(),
  q: Name.optional().describe('Part of the local id, scenario or world'),
});
export type ReceiptQuery = z.infer<typeof ReceiptQuery>;

export const FixTask = z.object({ markdown: z.string() });
export type FixTask = z.infer<typeof FixTask>;

export const ReceiptJsonSchema = z.record(z.string(), z.unknown());
