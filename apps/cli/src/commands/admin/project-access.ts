import type { Command } from 'commander';
import { Member, Project } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { plain } from '../../output/text.js';
import { HostedProject } from '../../server/hosted-project.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { MEMBER_ARGUMENT, memberTable, nameOf } from './members.js';

export function addProjectAccessCommands(program: Command, run: Invoke): void {
  const project =
    program.commands.find((command) => command.name() === 'project') ?? program.command('project');
  project
    .command('create')
    .description('create an empty project, so that CI can be given access before the first sync')
    .argument('<id>', 'the id that its workspace knows it by')
    .option('--name <name>', 'its display name')
    .action(run(createProject));
  project
    .command('restrict')
    .description('hide the project from all but admins and the members named on it')
    .action(run((context) => setRestricted(context, true)));
  project
    .command('unrestrict')
    .description('open the project to the whole org')
    .action(run((context) => setRestricted(context, false)));
  project
    .command('members')
    .description('list the members named on the project')
    .action(run(listNamed));
  project
    .command('grant')
    .description('name a member on the project')
    .argument(...MEMBER_ARGUMENT)
    .action(run((context, who: string) => setNamed(context, who, 'PUT')));
  project
    .command('revoke')
    .description('take a member off the project')
    .argument(...MEMBER_ARGUMENT)
    .action(run((context, who: string) => setNamed(context, who, 'DELETE')));
}

function describeAccess({ local_id: id, restricted }: Project): string {
  return plain(
    restricted
      ? `${id} is restricted to admins and the members named on it.`
      : `${id} is open to the whole org.`,
  );
}

async function createProject(
  context: Context,
  id: string,
  { name = id }: { name?: string },
): Promise<CommandResult> {
  const { info: project } = await HostedProject.create(Server.connect(context), { id, name });
  context.out.say(describeAccess(project));
  return { ok: true, project };
}

async function setRestricted(context: Context, restricted: boolean): Promise<CommandResult> {
  const hosted = await requireHostedProject(context);
  const project = await hosted.server.patch(Project, hosted.path(), { restricted });
  context.out.say(describeAccess(project));
  return { ok: true, project };
}

async function listNamed(context: Context): Promise<CommandResult> {
  const hosted = await requireHostedProject(context);
  const members = await hosted.server.list(Member, hosted.path('/members'));
  context.out.say(describeAccess(hosted.info));
  context.out.say(members.length > 0 ? memberTable(members) : 'No member is named on it.');
  return { ok: true, restricted: hosted.info.restricted, members };
}

async function setNamed(
  context: Context,
  who: string,
  method: 'PUT' | 'DELETE',
): Promise<CommandResult> {
  const hosted = await requireHostedProject(context);
  const member = await hosted.server.call(Member, {
    method,
    path: hosted.path(route`/members/${who}`),
  });
  context.out.say(
    `${nameOf(member)} is ${method === 'PUT' ? 'now' : 'no longer'} named on the project.`,
  );
  context.out.say(describeAccess(hosted.info));
  return { ok: true, restricted: hosted.info.restricted, member };
}
