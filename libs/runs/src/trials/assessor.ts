import type { Tx } from '#platform';

/**
 * How a later feature gives its opinions of a run's trials. It is called within verification, so
 * that no reader ever sees a pass which a stored judgement has already failed.
 */
export abstract class Assessor {
  /** Until the transaction ends, no opinion of the org's changes. */
  abstract hold(tx: Tx, orgId: string): Promise<void>;
  /** Under `hold`. It calls `recordAssessments` with what it has for the revisions. */
  abstract assess(tx: Tx, projectId: string, revisionIds: readonly string[]): Promise<void>;
}
