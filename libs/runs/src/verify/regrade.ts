// After an upgrade that changes the rules, stored runs are verified again. Their old rows stay
// readable until then, but the gate waits for the new ones.
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { RULES_VERSION } from '#core';
import {
  addToOutbox,
  addToOutboxOnce,
  Database,
  type Job,
  JobHandler,
  type Rows,
  type Tx,
} from '#platform';
import { Id } from '#protocol';
import { VerifyRunJob } from './verify-run.job.js';

const REGRADE_RUN = 'run.regrade';
const REGRADE_ALL = 'run.regrade_all';
const REVISIONS_A_TURN = 10;

const OUTDATED = { rules: { lt: RULES_VERSION }, verification: { not: 'pending' } } as const;

/** The revision, or the same as `pending` while it waits to be verified under today's rules. */
export async function underCurrentRules<Revision extends Rows.RunRevision>(
  tx: Tx,
  revision: Revision,
): Promise<Revision> {
  const { id: revisionId, orgId, rules, verification } = revision;
  if (verification === 'pending' || rules >= RULES_VERSION) return revision;
  await addToOutboxOnce(tx, { orgId, topic: REGRADE_RUN, payload: { revisionId } });
  return { ...revision, verification: 'pending' };
}

@Injectable()
export class RegradeRunJob extends JobHandler {
  readonly topic = REGRADE_RUN;
  readonly concurrency = 3;
  override readonly kind = 'verification';

  constructor(private readonly verifier: VerifyRunJob) {
    super();
  }

  handle({ orgId, payload }: Job): Promise<void> {
    const { revisionId } = z.object({ revisionId: Id }).parse(payload);
    return this.verifier.rebuild(orgId, revisionId, OUTDATED);
  }
}

/** A few at a time, so that orgs take turns and new uploads are not kept waiting. */
@Injectable()
export class RegradeAllJob extends JobHandler {
  readonly topic = REGRADE_ALL;
  readonly concurrency = 2;

  constructor(
    private readonly db: Database,
    private readonly verifier: VerifyRunJob,
  ) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<void> {
    const { before } = z.object({ before: Id.optional() }).parse(payload);
    const revisions = await this.db.inTenant(orgId, (tx) =>
      tx.runRevision.findMany({
        where: { ...OUTDATED, id: { lt: before } },
        omit: { claimed: true },
        orderBy: { id: 'desc' },
        take: REVISIONS_A_TURN,
      }),
    );
    const failed: string[] = [];
    for (const { id } of revisions) {
      await this.verifier.rebuild(orgId, id, OUTDATED).catch(() => failed.push(id));
    }
    await this.db.inTenant(orgId, async (tx) => {
      // A damaged run gets a job of its own, which reports its error and holds up no other.
      for (const revisionId of failed) {
        await addToOutbox(tx, { orgId, topic: REGRADE_RUN, payload: { revisionId } });
      }
      const last = revisions.at(-1)?.id;
      if (last) await addToOutboxOnce(tx, { orgId, topic: REGRADE_ALL, payload: { before: last } });
    });
  }
}
