import type { Prisma } from '#platform';
import type { Limits } from '#protocol';
import {
  applyLock,
  chooseLock,
  gradeByLock,
  listFailingChecks,
  readStoredSpec,
  type Spec,
  type VerifiedReceipt,
  verifyReceipt,
} from '#twin';
import type { StoredLock } from '../locks/lock-rows.js';
import { encodeReport } from './stored-report.js';

/** Plain data, so that it can cross threads. */
export interface GradingTask {
  bytes: Uint8Array;
  limits: Limits;
  /** Those that may apply, by name. */
  locks: readonly StoredLock[];
}

export type GradeColumns = Prisma.ReceiptUpdateManyMutationInput & {
  scenario?: string;
  world?: string;
};

type Lock = Omit<StoredLock, 'text'> & { spec: Spec };

/** All the work whose cost a receipt or a locked spec decides. */
export function gradeReceipt({ bytes, limits, locks }: GradingTask): GradeColumns {
  const verified = verifyReceipt(bytes, limits);
  const lock = verified.content && chooseLock(locks.map(openLock), verified.content);
  return toColumns(verified, lock ?? null);
}

function openLock({ id, name, text }: StoredLock): Lock {
  const spec = readStoredSpec(text);
  if (!spec.ok) throw new Error(`The locked spec ${id} can no longer be read. ${spec.problem}`);
  return { id, name, spec: spec.value };
}

export function toColumns(own: VerifiedReceipt, lock: Lock | null): GradeColumns {
  const { content } = own;
  const lockedGrade = lock && content && gradeByLock(lock.spec.world, content);
  const { verification, result, reasons, findings } = applyLock(own, lockedGrade);
  return {
    verification,
    result,
    verifiedAt: new Date(),
    locked: lock !== null,
    ...(content && {
      claimedResult: content.receipt.grade.result,
      scenario: content.receipt.scenario,
      world: content.spec.world.name,
      specDigest: content.spec.digest,
      sourceDigest: content.receipt.source.digest,
      seed: content.receipt.seed,
      startedAt: new Date(content.receipt.started_at),
    }),
    report: encodeReport({
      reasons,
      findings,
      failing_checks: listFailingChecks(content?.grade, lockedGrade),
      grade: content?.grade ?? null,
      locked_grade: lockedGrade,
      locked_spec: lock && { id: lock.id, name: lock.name, spec_digest: lock.spec.digest },
      recorded_git: content?.receipt.git ?? null,
    }),
  };
}
