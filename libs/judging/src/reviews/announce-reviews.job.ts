import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type News, publishNews } from '#events';
import {
  addToOutbox,
  Config,
  Database,
  type Job,
  JobHandler,
  Prisma,
  type Rows,
  type Tx,
} from '#platform';
import { Id } from '#protocol';
import { readJudgedResults } from '../results/judged-results.js';

const TOPIC = 'reviews.announce';
const MAX_LISTED = 100;

const Payload = z.object({ projectId: Id, revisionId: Id });

/** For the end of a judge job, so that a run's disagreements come in one message. */
export function announceReviews(
  tx: Tx,
  { orgId, projectId, revisionId }: Rows.JudgeJob,
): Promise<void> {
  return addToOutbox(tx, { orgId, topic: TOPIC, payload: { projectId, revisionId } });
}

@Injectable()
export class AnnounceReviewsJob extends JobHandler {
  readonly topic = TOPIC;
  readonly concurrency = 2;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
  ) {
    super();
  }

  handle({ orgId, payload }: Job): Promise<void> {
    const { projectId, revisionId } = Payload.parse(payload);
    return this.db.inTenant(orgId, (tx) =>
      publishNews(tx, { orgId, projectId }, ['review.needed'], () => this.find(tx, revisionId)),
    );
  }

  private async find(tx: Tx, revisionId: string): Promise<News | null> {
    const isOpen = Prisma.sql`AND is_latest AND disagrees AND review_id IS NULL ORDER BY scenario_id, trial`;
    const open = await readJudgedResults(tx, revisionId, isOpen);
    const [first] = open;
    if (!first) return null;
    const { run_id: runId, run_local_id: name, agent, project_id: projectId } = first;
    const waiting = open.length === 1 ? '1 result waits' : `${open.length} results wait`;
    return {
      type: 'review.needed',
      facts: open.map(({ digest }) => ({ subject: ['review', runId, digest] })),
      data: {
        message: `The hosted judge disagrees with the run ${name} of ${agent}. ${waiting} for a review.`,
        url: `${this.config.http.publicUrl}/admin/reviews?project=${projectId}`,
        run_id: runId,
        agent,
        open: open.length,
        results: open
          .slice(0, MAX_LISTED)
          .map(({ scenario_id, trial }) => ({ scenario_id, trial })),
      },
    };
  }
}
