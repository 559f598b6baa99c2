import type { Command } from 'commander';
import { Deleted, Me } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { count, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { findRun } from '../find-run.js';

interface Options {
  yes?: boolean;
  force?: boolean;
}

interface Target {
  path: string;
  /** What the server wants as confirmation. */
  name: string;
  described: string;
}

type FindTarget = (context: Context, id: string) => Promise<Target>;

export function addDeleteCommands(program: Command, run: Invoke): void {
  const parent = program.command('delete').description('delete evidence, for good');
  const add = (noun: string, description: string, find: FindTarget): Command =>
    parent
      .command(noun)
      .description(description)
      .argument(`<${noun}>`)
      .option('--yes', 'do it; without this, only say what would be deleted')
      .action(
        run(async (context, id: string, options: Options) =>
          remove(context, await find(context, id), options),
        ),
      );
  add('run', 'delete a run with all its revisions', findRunTarget).option(
    '--force',
    'even if a baseline, an attestation or a review pins it',
  );
  add('agent', 'delete an agent with its versions and runs', findAgentTarget);
  add('project', 'delete a project with all that it holds', findProjectTarget);
  add('org', 'delete your org with all that it holds', findOrgTarget);
}

async function remove(context: Context, target: Target, options: Options): Promise<CommandResult> {
  if (!options.yes) {
    throw new CliError(
      'not_confirmed',
      `This would delete ${target.described}, and cannot be undone.`,
      'Run it again with --yes. `rookery export DIR` saves a copy first.',
    );
  }
  const deleted = await Server.connect(context).delete(Deleted, target.path, {
    confirm: target.name,
    force: options.force ? 'true' : undefined,
  });
  const runs = deleted.type === 'run' ? '' : `, with ${count(deleted.runs, 'run')}`;
  context.out.say(plain(`Deleted ${target.described}${runs}.`));
  return { ok: true, deleted };
}

async function findRunTarget(context: Context, id: string): Promise<Target> {
  const run = await findRun(context, Server.connect(context), id);
  const described = `the run ${run.local_id} of ${run.agent} (${run.id})`;
  return { path: route`/v1/runs/${run.id}`, name: run.local_id, described };
}

async function findAgentTarget(context: Context, id: string): Promise<Target> {
  const project = await requireHostedProject(context);
  const agent = (await project.listAgents()).find((one) => [one.id, one.local_id].includes(id));
  if (!agent) {
    const message = `The project has no agent ${JSON.stringify(id)}.`;
    throw new CliError('not_found', message, '`rookery agent list` shows its agents.');
  }
  const described = `the agent ${agent.local_id} of ${project.info.local_id}`;
  return { path: project.path(route`/agents/${agent.id}`), name: agent.local_id, described };
}

async function findProjectTarget(context: Context, id: string): Promise<Target> {
  const project = await requireHostedProject({ ...context, options: { project: id } });
  const name = project.info.local_id;
  return { path: project.path(), name, described: `the project ${name}` };
}

async function findOrgTarget(context: Context, slug: string): Promise<Target> {
  const { org } = await Server.connect(context).get(Me, '/v1/me');
  if (org.slug === slug) return { path: '/v1/org', name: slug, described: `the org ${slug}` };
  throw new CliError(
    'not_confirmed',
    `You are signed in to ${org.slug}, not to ${slug}.`,
    'Sign in to the org that is to be deleted.',
  );
}
