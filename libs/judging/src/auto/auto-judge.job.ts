import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { findMemberBehind } from '#identity';
import { BatchJobHandler, Database, type Job, lock, Prisma, type Tx } from '#platform';
import { Actor, Id } from '#protocol';
import { findRevisionWithRun, REVISIONS, RUN_VERIFIED } from '#runs';
import { startJob } from '../jobs/start-job.js';

const Payload = z.object({ revisionId: Id });

/** Follows every sync, so it does next to nothing for a project that does not judge. */
@Injectable()
export class AutoJudgeJob extends BatchJobHandler {
  readonly topic = RUN_VERIFIED;
  readonly concurrency = 2;
  readonly batchSize = 100;

  constructor(private readonly db: Database) {
    super();
  }

  async handleAll(jobs: readonly [Job, ...Job[]]): Promise<void> {
    const [{ orgId }] = jobs;
    const ids = jobs.map(({ payload }) => Payload.parse(payload).revisionId);
    const inJudgingProjects = await this.db.query<{ id: string }>(
      orgId,
      Prisma.sql`
        SELECT v.id FROM ${REVISIONS} v
        WHERE v.id = ANY (${ids}::uuid[])
          AND EXISTS (SELECT FROM auto_judging WHERE project_id = v.project_id)
        ORDER BY v.id`,
    );
    for (const { id } of inJudgingProjects) {
      await this.db.inTenant(orgId, (tx) => this.follow(tx, id));
    }
  }

  private async follow(tx: Tx, revisionId: string): Promise<void> {
    const revision = await findRevisionWithRun(tx, revisionId);
    if (!revision) return;
    const { projectId, latestId } = revision.run;

    const auto = await tx.autoJudging.findUnique({ where: { projectId } });
    const isWanted = auto?.mode === 'all' || (auto?.mode === 'unjudged' && revision.unjudged > 0);
    if (!isWanted || revision.testMode || !revision.autoJudge || latestId !== revisionId) return;

    await lock(tx, `auto-judge:${revisionId}`);
    if (await tx.judgeJob.findFirst({ where: { revisionId, automatic: true } })) return;
    const requestedBy = Actor.parse(revision.uploadedBy);
    await startJob(tx, {
      projectId,
      revision,
      requestedBy,
      // The uploader's budgets pay, so that syncing is no way around them.
      memberId: await findMemberBehind(tx, requestedBy),
      tokenId: revision.uploadTokenId,
      automatic: true,
      retry: false,
      budget: auto.budget,
    });
  }
}
