import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { isDecided } from '#core';
import { type Idempotency, once, type Principal, ProjectsService, recordAudit } from '#identity';
import { Database, newestFirst, Prisma, readCursor, rowsToFetch, toPage, type Tx } from '#platform';
import {
  AppError,
  type Disagreement,
  Id,
  type JudgeAgreement,
  Name,
  type NewReview,
  notFound,
  type OpenReviews,
  type Page,
  type ResultParams,
  Review,
  type ReviewQuery,
  type ReviewQueueQuery,
} from '#protocol';
import { RunsService } from '#runs';
import { requireAgent } from '#sync';
import {
  andIf,
  findJudgedResult,
  JUDGED_RESULTS,
  type JudgedResult,
} from '../results/judged-results.js';
import { readCriteria } from '../results/judgement-store.js';
import { judgementPresenter, presentReview } from '../results/present-judgement.js';
import { assessEvidence } from '../results/hosted-assessor.js';
import { lockJudging } from '../judging-lock.js';
import { decidingModel, measureAgreement, type ReviewTally } from './agreement.js';
import { groundsOf } from './grounds.js';

const QueueKey = z.tuple([Id, Name, z.int32()]);
const OPPOSITE = { passed: 'failed', failed: 'passed' } as const;

@Injectable()
export class ReviewsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly runs: RunsService,
  ) {}

  add(
    caller: Principal,
    params: ResultParams,
    given: NewReview,
    key: Idempotency,
  ): Promise<Review> {
    return this.runs.within(caller, params.run, given, async (tx, run, revision) => {
      if (caller.actor.kind !== 'person') {
        throw new AppError('reviewer_not_a_person', 'Only a person can review a judgement.');
      }
      await lockJudging(tx, run.orgId);
      const result = await findJudgedResult(tx, revision.id, params.scenario, given.trial);
      if (!result) throw notFound('result');
      return once(tx, caller, key, Review, () => record(tx, caller, result, given));
    });
  }

  list(caller: Principal, projectId: string, query: ReviewQuery): Promise<Page<Review>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = newestFirst(query);
      const where = { projectId: project.id, runId: query.run, scenarioId: query.scenario };
      const rows = await tx.review.findMany(paging.select(where));
      return paging.toPage(rows, presentReview);
    });
  }

  queue(
    caller: Principal,
    projectId: string,
    query: ReviewQueueQuery,
  ): Promise<Page<Disagreement>> {
    const isOpen = query.state === 'all' ? undefined : query.state === 'open';
    return this.projects.within(caller, projectId, async (tx, project) => {
      const agent =
        query.agent === undefined ? undefined : await requireAgent(tx, project, query.agent);
      const rows = await tx.$queryRaw<JudgedResult[]>`
        SELECT * FROM ${JUDGED_RESULTS} judged
        WHERE project_id = ${project.id}::uuid AND is_latest AND disagrees
          ${andIf(isOpen, (open) => Prisma.sql`(review_id IS NULL) = ${open}`)}
          ${andIf(agent?.id, (id) => Prisma.sql`agent_id = ${id}::uuid`)}
          ${andIf(query.run, (id) => Prisma.sql`run_id = ${id}::uuid`)}
          ${andIf(
            readCursor(query, QueueKey),
            ([run, id, trial]) =>
              Prisma.sql`run_id <= ${run}::uuid AND (run_id < ${run}::uuid OR (scenario_id, trial) > (${id}, ${trial}::int))`,
          )}
        ORDER BY run_id DESC, scenario_id, trial LIMIT ${rowsToFetch(query)}`;
      const present = await judgementPresenter(tx, rows);
      return toPage(
        rows,
        query,
        (row) => [row.run_id, row.scenario_id, row.trial],
        (row) => ({
          ...present(row),
          run: {
            id: row.run_id,
            local_id: row.run_local_id,
            agent: row.agent,
            revision: row.revision,
          },
        }),
      );
    });
  }

  countOpen(caller: Principal): Promise<OpenReviews> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const visible = (await this.projects.visibleIds(tx, caller)) ?? undefined;
      const projects = await tx.$queryRaw<OpenReviews['projects']>`
        SELECT project_id AS id, count(*)::int AS open FROM ${JUDGED_RESULTS} judged
        WHERE is_latest AND disagrees AND review_id IS NULL
          ${andIf(visible, (ids) => Prisma.sql`project_id = ANY (${ids}::uuid[])`)}
        GROUP BY 1 ORDER BY 1`;
      return { projects };
    });
  }

  /** Each judgement counts once, by its latest review. */
  agreement(caller: Principal, projectId: string): Promise<JudgeAgreement> {
    return this.projects.within(caller, projectId, async (tx, project) =>
      measureAgreement(
        await tx.$queryRaw<ReviewTally[]>`
          SELECT model, hosted_outcome AS hosted, outcome AS reviewed, count(*)::int AS count
          FROM (
            SELECT DISTINCT ON (digest) * FROM reviews
            WHERE project_id = ${project.id}::uuid ORDER BY digest, id DESC
          ) latest
          GROUP BY 1, 2, 3 ORDER BY 1`,
      ),
    );
  }
}

async function record(
  tx: Tx,
  caller: Principal,
  result: JudgedResult,
  given: NewReview,
): Promise<Review> {
  const { project_id: projectId, run_id: runId, scenario_id: scenarioId, digest } = result;
  if (given.grounds !== undefined && given.grounds !== groundsOf(result)) {
    throw new AppError('review_outdated', 'The result has changed since it was shown to you.');
  }
  if (!isDecided(result.outcome)) {
    throw new AppError('nothing_to_review', `The hosted outcome is ${result.outcome}.`);
  }
  const criteria = (await readCriteria(tx, projectId, [digest])).get(digest) ?? [];
  const outcome = given.decision === 'confirm' ? result.outcome : OPPOSITE[result.outcome];
  const row = await tx.review.create({
    data: {
      orgId: caller.orgId,
      projectId,
      runId,
      scenarioId,
      trial: result.trial,
      digest,
      hostedOutcome: result.outcome,
      uploadedOutcome: result.uploaded_outcome,
      outcome,
      failures: result.failures,
      model: decidingModel(criteria),
      reason: given.reason,
      reviewer: caller.actor,
    },
  });
  await assessEvidence(tx, projectId, [digest]);
  await recordAudit(tx, caller, {
    action: `judgement.${given.decision}`,
    target: { type: 'review', id: row.id, name: scenarioId },
    projectId,
    details: { run_id: runId, evidence_digest: digest, outcome, reason: given.reason },
  });
  return presentReview(row);
}
