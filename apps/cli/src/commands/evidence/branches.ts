import { Agent, Branch } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import type { HostedProject } from '../../server/hosted-project.js';
import { route } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';

type AgentBranch = Branch & { agent: string };

export async function listBranches(context: Context): Promise<CommandResult> {
  const branches = await readBranches(context, await requireHostedProject(context));
  const rows = branches.map((branch) => ({
    Agent: plain(branch.agent),
    Branch: plain(branch.name),
    Version: branch.version,
    'Profile revision': branch.profile_revision,
    Uploaded: `${branch.created_at} by ${plain(branch.uploaded_by.name)}`,
    '': branch.promoted_at === null ? '' : 'promoted',
  }));
  context.out.list(rows, 'There is no branch.');
  return { ok: true, branches };
}

/** A git branch may have changed several agents, and all of them are promoted. */
export async function promoteBranch(context: Context, name: string): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const named = (await readBranches(context, project)).filter(
    (branch) => branch.name === name || branch.id === name,
  );
  if (named.length === 0) {
    throw new CliError(
      'not_found',
      `There is no branch ${JSON.stringify(name)}.`,
      '`rookery branch list` shows them.',
    );
  }
  const agents = [];
  for (const id of new Set(named.map(({ agent }) => agent))) {
    const agent = await project.server.post(
      Agent,
      project.path(route`/agents/${id}/branches/${name}/promote`),
    );
    context.out.say(
      plain(
        `The head of ${id} is now version ${agent.version ?? 0}, profile revision ${agent.profile_revision ?? 0}.`,
      ),
    );
    agents.push(agent);
  }
  return { ok: true, agents };
}

async function readBranches({ options }: Context, project: HostedProject): Promise<AgentBranch[]> {
  const agents =
    options.entity === undefined
      ? (await project.listAgents()).map(({ local_id }) => local_id)
      : [options.entity];
  const branches: AgentBranch[][] = [];
  for (const agent of agents) {
    const listed = await project.server.list(
      Branch,
      project.path(route`/agents/${agent}/branches`),
    );
    branches.push(listed.map((branch) => ({ ...branch, agent })));
  }
  return branches.flat();
}
