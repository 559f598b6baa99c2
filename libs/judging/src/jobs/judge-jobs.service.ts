import { Injectable } from '@nestjs/common';
import { Ledger, spenderOf } from '#credits';
import {
  can,
  type Idempotency,
  once,
  type Principal,
  ProjectsService,
  recordAudit,
} from '#identity';
import { Database, isUuid, newestFirst, type Prisma, type Rows, type Tx } from '#platform';
import {
  Actor,
  AppError,
  JudgeJob,
  type JudgeJobDetail,
  type JudgeJobQuery,
  JudgeJobStatus,
  type NewJudgeJob,
  notFound,
  type Page,
  toCredits,
  toMicro,
} from '#protocol';
import { RunsService } from '#runs';
import { lockJudging } from '../judging-lock.js';
import { stopJob } from './job-state.js';
import { startJob } from './start-job.js';
import { warnOfAutomaticSpend } from './under-way.js';

@Injectable()
export class JudgeJobsService {
  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly projects: ProjectsService,
    private readonly runs: RunsService,
  ) {}

  start(caller: Principal, runId: string, given: NewJudgeJob, key: Idempotency): Promise<JudgeJob> {
    return this.runs.within(caller, runId, given, (tx, { projectId }, revision) => {
      if (revision.verification === 'pending') {
        throw new AppError('judge_run_pending', 'The run has not been verified yet.');
      }
      if (revision.testMode && given.include_test !== true) {
        throw new AppError('judge_test_run', 'This is a test-mode run.');
      }
      const { memberId, tokenId } = spenderOf(caller, projectId);
      return once(tx, caller, key, JudgeJob, async () =>
        present(
          await startJob(tx, {
            projectId,
            revision,
            requestedBy: caller.actor,
            memberId,
            tokenId,
            automatic: false,
            retry: given.retry ?? false,
            budget: given.budget === undefined ? null : BigInt(toMicro(given.budget)),
          }),
        ),
      );
    });
  }

  list(caller: Principal, projectId: string, query: JudgeJobQuery): Promise<Page<JudgeJob>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = newestFirst(query);
      const where = { projectId: project.id, runId: query.run, ...withStatus(query.status) };
      const rows = await tx.judgeJob.findMany(paging.select(where));
      return paging.toPage(rows, present);
    });
  }

  get(caller: Principal, id: string): Promise<JudgeJobDetail> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const job = await this.require(tx, caller, id);
      if (job.finishedAt === null) return { ...present(job), warnings: [] };
      const { warnings } = can(caller, 'credits:read')
        ? await this.ledger.headroom(tx, spenderOf(caller, job.projectId))
        : { warnings: [] };
      return { ...present(job), warnings: [...warnings, ...(await warnOfAutomaticSpend(tx, job))] };
    });
  }

  cancel(caller: Principal, id: string): Promise<JudgeJob> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      await lockJudging(tx, caller.orgId);
      const job = await this.require(tx, caller, id);
      if (job.finishedAt !== null || job.stop === 'cancelled') return present(job);
      await stopJob(tx, job.id, 'cancelled', `${caller.actor.name} cancelled it.`);
      await recordAudit(tx, caller, {
        action: 'judge_job.cancel',
        target: { type: 'judge_job', id: job.id },
        projectId: job.projectId,
      });
      return present(await tx.judgeJob.findUniqueOrThrow({ where: { id } }));
    });
  }

  private async require(tx: Tx, caller: Principal, id: string): Promise<Rows.JudgeJob> {
    const job = isUuid(id) ? await tx.judgeJob.findUnique({ where: { id } }) : null;
    if (!job) throw notFound('judge job');
    await this.projects.require(tx, caller, job.projectId);
    return job;
  }
}

function withStatus(status: JudgeJobStatus | undefined): Prisma.JudgeJobWhereInput {
  if (status === undefined) return {};
  if (status === 'running') return { finishedAt: null };
  return { finishedAt: { not: null }, stop: status === 'done' ? null : status };
}

function present(row: Rows.JudgeJob): JudgeJob {
  return {
    id: row.id,
    project_id: row.projectId,
    run_id: row.runId,
    revision: row.revision,
    status: row.finishedAt === null ? 'running' : JudgeJobStatus.parse(row.stop ?? 'done'),
    stop_message: row.stopMessage,
    automatic: row.automatic,
    requested_by: Actor.parse(row.requestedBy),
    budget: row.budget === null ? null : toCredits(Number(row.budget)),
    credits: toCredits(Number(row.spent)),
    scenarios: { done: row.scenariosDone, total: row.scenarios },
    questions: { done: row.questionsDone, total: row.questions },
    cache_hits: row.cacheHits,
    created_at: row.createdAt.toISOString(),
    finished_at: row.finishedAt?.toISOString() ?? null,
  };
}
