import { Project } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { runTable } from '../../output/run-table.js';
import { clip, plain, table } from '../../output/text.js';
import { Server } from '../../server/server.js';
import { chooseHostedProject } from '../choose-hosted-project.js';

export async function listRuns(
  context: Context,
  options: { limit?: number },
): Promise<CommandResult> {
  const { id, hosted } = await chooseHostedProject(context);
  const runs = (await hosted?.listRuns({ agent: context.options.entity }, options.limit)) ?? [];
  context.out.say(
    runs.length > 0
      ? runTable(runs)
      : `The project ${plain(id)} has no synced run. \`rookery runs sync\` sends them.`,
  );
  return { ok: true, runs };
}

/** Hosted agents, and local ones that have not been synced. */
export async function listAgents(context: Context): Promise<CommandResult> {
  const { local, hosted } = await chooseHostedProject({
    ...context,
    options: { ...context.options, entity: undefined },
  });
  const synced = (await hosted?.listAgents()) ?? [];
  const active = local?.workspace.activeAgent(local.project);
  const localIds = local?.workspace.listAgents(local.project).map(({ id }) => id) ?? [];
  const unsynced = localIds.filter((id) => !synced.some(({ local_id }) => local_id === id));

  const label = (id: string): string => plain(id) + (id === active ? ' (active)' : '');
  const rows = [
    ...synced.map((agent) => [
      label(agent.local_id),
      clip(agent.name ?? '', 50),
      agent.version ?? '–',
      agent.features,
      agent.scenarios,
      agent.profiles,
    ]),
    ...unsynced.map((id) => [label(id), '', 'unsynced', '', '', '']),
  ];
  context.out.say(
    rows.length > 0
      ? table(['Agent', 'Name', 'Version', 'Features', 'Scenarios', 'Profiles'], rows)
      : 'The project has no agent.',
  );
  const agents = [
    ...synced,
    ...unsynced.map((id) => ({ id: null, local_id: id, name: null, version: null })),
  ];
  return {
    ok: true,
    agents: agents.map((agent) => ({
      ...agent,
      active: agent.local_id === active,
      local: localIds.includes(agent.local_id),
    })),
  };
}

export async function listProjects(context: Context): Promise<CommandResult> {
  const projects = await Server.connect(context).list(Project, '/v1/projects');
  const rows = projects.map((project) => ({
    Project: plain(project.local_id),
    Name: clip(project.name, 50),
    'Hosted id': project.id,
  }));
  context.out.list(rows, 'There is no project yet. `rookery sync` creates one.');
  return { ok: true, projects };
}
