import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { spenderOf } from '#credits';
import { type Idempotency, once, type Principal } from '#identity';
import { findModel } from '#models';
import { addToOutbox, Config, type Tx } from '#platform';
import { AnalysisRequest, AppError, type FailureGroup, type NewAnalyses, toMicro } from '#protocol';
import { findRevisionWithRun, holdRuns, RunsService } from '#runs';
import { loadGroups } from '../groups/load-groups.js';
import { ANALYSE_FAILURES } from './analysis-rows.js';

const MAX_SCENARIOS_SHOWN = 5;
/** An analysis in one of these states is never asked for again. */
const KEPT = ['done', 'pending'];

@Injectable()
export class AnalysesService {
  constructor(
    private readonly config: Config,
    private readonly runs: RunsService,
  ) {}

  /** Queues a question for each group that has no answer and is not being asked about. */
  start(
    caller: Principal,
    runId: string,
    given: NewAnalyses,
    key: Idempotency,
  ): Promise<AnalysisRequest> {
    return this.runs.within(caller, runId, given, (tx, run, revision) =>
      once(tx, caller, key, AnalysisRequest, async () => {
        const { groups } = await loadGroups(tx, [revision.id]);
        const retry = given.retry ?? false;
        const open = groups.filter((group) => isOpen(group, retry));
        if (open.length === 0) return { group_ids: [] };
        await this.requireModel(tx, caller.orgId);

        // A purge or a deletion now either waits and erases these rows, or has already happened.
        await holdRuns(tx, [run.id]);
        const held = await findRevisionWithRun(tx, revision.id);
        if (!held || held.verification === 'pending') return { group_ids: [] };

        const groupIds = open.map(({ id }) => id);
        await tx.failureAnalysis.deleteMany({
          where: { revisionId: revision.id, groupId: { in: groupIds }, status: { notIn: KEPT } },
        });
        const requestId = randomUUID();
        await tx.failureAnalysis.createMany({
          skipDuplicates: true,
          data: open.map((group, position) => ({
            ...spenderOf(caller, run.projectId),
            revisionId: revision.id,
            groupId: group.id,
            requestId,
            position,
            retry,
            budget: given.budget === undefined ? null : BigInt(toMicro(given.budget)),
            scenarioIds: group.scenario_ids.slice(0, MAX_SCENARIOS_SHOWN),
          })),
        });
        const payload = { requestId };
        await addToOutbox(tx, { orgId: caller.orgId, topic: ANALYSE_FAILURES, payload });
        return { group_ids: groupIds };
      }),
    );
  }

  private async requireModel(tx: Tx, orgId: string): Promise<void> {
    if (await findModel(tx, orgId, this.config)) return;
    throw new AppError('no_model', 'No model is configured.');
  }
}

function isOpen({ analysis }: FailureGroup, retry: boolean): boolean {
  if (analysis?.status === 'unusable') return retry;
  return analysis === null || !KEPT.includes(analysis.status);
}
