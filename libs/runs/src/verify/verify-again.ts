import { addAllToOutbox, expediteJobs, lockAll, type Tx } from '#platform';

export const VERIFY_RUN = 'run.verify';

export function expediteVerification(tx: Tx, revisionIds: readonly string[]): Promise<void> {
  return expediteJobs(
    tx,
    [VERIFY_RUN],
    revisionIds.map((revisionId) => ({ revisionId })),
  );
}

/** In the order of their ids, so that two who take several cannot deadlock. */
export function lockVerifications(tx: Tx, revisionIds: readonly string[]): Promise<void> {
  return lockAll(
    tx,
    revisionIds.toSorted().map((id) => `verify:${id}`),
  );
}

/** Waits for those being verified now, and keeps the other pending ones from starting. */
export async function holdVerifications(tx: Tx, revisionIds: readonly string[]): Promise<void> {
  const pending = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM run_revisions
    WHERE id = ANY (${revisionIds}::uuid[]) AND verification = 'pending'`;
  await lockVerifications(
    tx,
    pending.map(({ id }) => id),
  );
}

/** Takes away all that verification derived, so that the revisions read as they did on upload. */
export async function forgetVerification(tx: Tx, ids: readonly string[]): Promise<void> {
  // First, since it waits for a rebuild under way, whose new rows must go too.
  await tx.$executeRaw`
    UPDATE run_revisions
    SET verification = 'pending', completion = 'incomplete', verified_at = NULL,
        passed = 0, failed = 0, unverifiable = 0, unjudged = planned, not_run = 0, compromised = 0,
        attacks = 0, criteria_verified = 0, criteria_total = 0, finding_count = 0,
        trials_passed = 0, trials_failed = 0, trials_undecided = planned, rewritten = 0,
        metrics = NULL, claimed = NULL, pins = '{}'
    WHERE id = ANY (${ids}::uuid[])`;
  await tx.$executeRaw`DELETE FROM results WHERE revision_id = ANY (${ids}::uuid[])`;
  await tx.$executeRaw`DELETE FROM findings WHERE revision_id = ANY (${ids}::uuid[])`;
}

export async function verifyRunsAgain(
  tx: Tx,
  orgId: string,
  ids: readonly string[],
): Promise<void> {
  await forgetVerification(tx, ids);
  await addAllToOutbox(
    tx,
    { orgId, topic: VERIFY_RUN },
    ids.map((revisionId) => ({ revisionId })),
  );
}
