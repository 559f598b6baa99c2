import { AppError, BaselineAnswer } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import type { HostedProject } from '../../server/hosted-project.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { type PrepareOptions, prepareRun } from '../prepare-run.js';

export async function showBaselines(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const baselines = [];
  for (const agent of await listAgentIds(context, project)) {
    const answer = await project.server.get(BaselineAnswer, pathOf(project.info.id, agent));
    context.out.say(describe(agent, answer));
    if (answer.baseline) baselines.push(answer.baseline);
  }
  return { ok: true, baselines };
}

export async function pinBaseline(
  context: Context,
  id: string,
  options: PrepareOptions,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const run = await prepareRun(context, server, id, options).catch((error: unknown) => {
    if (!(error instanceof CliError) || error.code !== 'test_mode') throw error;
    throw new AppError('unfit_baseline', 'The run is a test-mode run.');
  });
  const answer = await server.put(BaselineAnswer, pathOf(run.project_id, run.agent), {
    run_id: run.id,
    revision: run.revision,
  });
  context.out.say(describe(run.agent, answer));
  return { ok: true, ...answer };
}

export async function unpinBaseline(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const [agent, ...others] = await listAgentIds(context, project);
  if (agent === undefined || others.length > 0) {
    throw new CliError(
      'pick_agent',
      'The project has not just one agent.',
      'Name one with --entity.',
    );
  }
  const path = pathOf(project.info.id, agent);
  const answer = await project.server.delete(BaselineAnswer, path);
  context.out.say(describe(agent, answer));
  return { ok: true, ...answer };
}

async function listAgentIds({ options }: Context, project: HostedProject): Promise<string[]> {
  if (options.entity !== undefined) return [options.entity];
  return (await project.listAgents()).map((agent) => agent.local_id);
}

function pathOf(project: string, agent: string): string {
  return route`/v1/projects/${project}/agents/${agent}/baseline`;
}

function describe(agent: string, { baseline }: BaselineAnswer): string {
  if (!baseline) return plain(`${agent} has no baseline.`);
  const why = baseline.pinned_by
    ? `pinned by ${baseline.pinned_by.name}`
    : 'the latest passing run on the default branch';
  return plain(
    `The baseline of ${agent} is ${baseline.local_id}, revision ${baseline.revision}: ${why}.`,
  );
}
