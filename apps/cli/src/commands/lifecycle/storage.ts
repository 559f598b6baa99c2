import type { Command } from 'commander';
import prettyBytes from 'pretty-bytes';
import { CollectionQueued, OrgStorage, Project, ProjectStorage } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { plain, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';

export function addStorageCommands(program: Command, run: Invoke): void {
  const storage = program.command('storage').description('what the org stores');
  storage
    .command('show', { isDefault: true })
    .description('show the quota, and what each project takes of it')
    .action(run(show));
  storage
    .command('collect')
    .description("apply the project's retention and free its unused bytes")
    .option('--now', 'without the day of grace; a sync under way may have to be run again')
    .action(run(collect));
}

async function show(context: Context): Promise<CommandResult> {
  const server = Server.connect(context);
  const org = await server.get(OrgStorage, '/v1/storage');
  const projects = [];
  for (const { id, local_id } of await server.list(Project, '/v1/projects')) {
    const stored = await server.get(ProjectStorage, route`/v1/projects/${id}/storage`);
    projects.push({ id, local_id, ...stored });
  }
  const limit =
    org.quota_bytes === null ? ', and has no quota' : ` of ${prettyBytes(org.quota_bytes)}`;
  context.out.say(`The org stores ${prettyBytes(org.used_bytes)}${limit}.`);
  const rows = projects.map((one) => [plain(one.local_id), prettyBytes(one.used_bytes)]);
  if (rows.length > 0) context.out.say(table(['Project', 'Stored'], rows));
  return { ok: true, ...org, projects };
}

async function collect(context: Context, { now = false }): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const answer = await project.server.post(CollectionQueued, project.path('/collections'), { now });
  context.out.say('A collection is queued. `rookery storage` shows what it frees.');
  return { ok: true, ...answer };
}
