import { countJobs, expediteJobs, type Rows, type Tx } from '#platform';
import { formatCredits, toCredits } from '#protocol';
import { findRevisionWithRun, RUN_REGRADED, RUN_VERIFIED } from '#runs';
import { isBeingRegraded } from '../work/regrade.js';
import { JUDGE_CHECK, JUDGE_QUESTION } from '../work/tasks.js';

/** Whether a judge job of the run is running or about to start, or its judgements are outdated. */
export async function isJudgingUnderWay(
  tx: Tx,
  { id: runId, orgId, projectId }: Pick<Rows.Run, 'id' | 'orgId' | 'projectId'>,
  revisionId: string,
): Promise<boolean> {
  if (await isAutomaticJobDue(tx, projectId, revisionId)) return true;
  if (await isBeingRegraded(tx, orgId, revisionId)) return true;
  return (await tx.judgeJob.count({ where: { projectId, runId, finishedAt: null } })) > 0;
}

/** Puts the judging that a gate waits for before the rest of its org's. */
export async function expediteJudging(
  tx: Tx,
  { id: runId, projectId }: Pick<Rows.Run, 'id' | 'projectId'>,
  revisionId: string,
): Promise<void> {
  await expediteJobs(tx, [RUN_VERIFIED, RUN_REGRADED], [{ revisionId }]);
  const jobs = await tx.judgeJob.findMany({ where: { projectId, runId, finishedAt: null } });
  const payloads = jobs.map(({ id }) => ({ jobId: id }));
  await expediteJobs(tx, [JUDGE_CHECK, JUDGE_QUESTION], payloads);
}

/** Whoever caps a job is told what automatic judging spends on the same run outside that cap. */
export async function warnOfAutomaticSpend(tx: Tx, job: Rows.JudgeJob): Promise<string[]> {
  if (job.automatic || job.budget === null) return [];
  const { projectId, runId, revisionId } = job;
  const isDue =
    (await findRevisionWithRun(tx, revisionId))?.autoJudge === true &&
    (await isAutomaticJobDue(tx, projectId, revisionId));
  const others = await tx.judgeJob.findMany({ where: { projectId, runId, automatic: true } });
  const spent = Number(others.reduce((sum, other) => sum + other.spent, 0n));
  const goesOn = isDue || others.some(({ finishedAt }) => finishedAt === null);
  if (spent === 0 && !goesOn) return [];
  return [
    `An earlier sync set off automatic judging of this run, which this job's budget does not cap. ` +
      `It has spent ${formatCredits(toCredits(spent))} credits${goesOn ? ', and is not finished' : ''}.`,
  ];
}

/** Ask before reading the jobs: the outbox row goes only after its job has been made. */
async function isAutomaticJobDue(tx: Tx, projectId: string, revisionId: string): Promise<boolean> {
  const auto = await tx.autoJudging.findUnique({ where: { projectId } });
  if (!auto || auto.mode === 'off') return false;
  return (await countJobs(tx, RUN_VERIFIED, { revisionId })) > 0;
}
