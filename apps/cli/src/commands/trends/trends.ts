import { Trends } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import type { HostedProject } from '../../server/hosted-project.js';
import { route } from '../../server/server.js';
import {
  chooseHostedProject,
  type ChosenProject,
  requireSynced,
} from '../choose-hosted-project.js';
import { readDate } from '../options.js';
import { trendsReport } from './trends-report.js';

export interface TrendsOptions {
  runs?: number;
  branch?: string;
  profile?: string;
  since?: string;
  until?: string;
  all?: boolean;
}

export async function trends(context: Context, options: TrendsOptions): Promise<CommandResult> {
  const query = {
    runs: options.runs,
    branch: options.branch,
    profile: options.profile,
    since: readDate('--since', options.since),
    until: readDate('--until', options.until),
  };
  const chosen = await chooseHostedProject(context);
  const project = requireSynced(chosen);
  const agent = context.options.entity ?? (await chooseAgent(chosen, project));
  const { server, info } = project;
  const found = await server.get(Trends, project.path(route`/agents/${agent}/trends`), query);
  const url = server.url + route`/projects/${info.id}/agents/${agent}`;
  context.out.say(`${trendsReport(found, options.all === true)}\n\n${url}`);
  return { ok: true, ...found, url };
}

export async function chooseAgent(
  { local }: ChosenProject,
  project: HostedProject,
): Promise<string> {
  const ids = (await project.listAgents()).map((agent) => agent.local_id);
  const active = local?.workspace.activeAgent(local.project);
  const chosen = ids.length === 1 ? ids[0] : ids.find((id) => id === active);
  if (chosen !== undefined) return chosen;
  throw ids.length === 0
    ? new CliError('not_synced', 'The project has no agent yet.', 'Run `rookery runs sync`.')
    : new CliError('pick_agent', `The project has ${ids.join(', ')}.`, 'Name one with --entity.');
}
