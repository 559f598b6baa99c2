import { formatCredits, JudgeJob, type JudgeJobStatus } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { followJob } from './follow-job.js';
import { reportJudging } from './judge-report.js';

export async function listJobs(
  context: Context,
  { status, limit }: { status?: JudgeJobStatus; limit: number },
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const jobs = await project.server.list(JudgeJob, project.path('/judge-jobs'), { status }, limit);
  const rows = jobs.map((job) => ({
    Job: job.id,
    Status: job.status,
    Scenarios: `${job.scenarios.done}/${job.scenarios.total}`,
    Questions: `${job.questions.done}/${job.questions.total}`,
    Credits: formatCredits(job.credits),
    Started: `${job.created_at} by ${plain(job.requested_by.name)}${job.automatic ? ', on sync' : ''}`,
  }));
  context.out.list(rows, 'There is no judge job.');
  return { ok: true, jobs };
}

export async function watchJob(
  context: Context,
  id: string,
  options: { timeout: number },
): Promise<CommandResult> {
  const server = Server.connect(context);
  return reportJudging(context, server, await followJob(context, server, id, options));
}

export async function cancelJob(context: Context, id: string): Promise<CommandResult> {
  const job = await Server.connect(context).post(JudgeJob, route`/v1/judge-jobs/${id}/cancel`);
  context.out.say(
    job.status === 'running'
      ? 'The job ends when its calls under way have finished.'
      : `The job is ${job.status}.`,
  );
  return { ok: true, job };
}
