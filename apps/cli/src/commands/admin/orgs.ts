import type { Command } from 'commander';
import { OwnOrg, PermissionRule, RemovedMember, Role } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { plain, table } from '../../output/text.js';
import { Server } from '../../server/server.js';
import { reportEndedTokens } from './members.js';

const TOKENS = { any_token: 'any', org_token: 'unpinned', people: '' };

export function addOrgCommands(program: Command, run: Invoke): void {
  const org = program.command('org').description('create, list and leave orgs');
  org.command('list').description('list the orgs that you belong to').action(run(listOrgs));
  org
    .command('create')
    .description('create an org that you own')
    .argument('<slug>', 'its short name')
    .action(run(createOrg));
  org
    .command('leave')
    .description('leave the org, which ends your tokens and sign-ins there')
    .action(run(leave));
  org
    .command('permissions')
    .description('show what each role and token may do')
    .action(run(listPermissions));
}

async function listOrgs(context: Context): Promise<CommandResult> {
  const orgs = await Server.connect(context).list(OwnOrg, '/v1/orgs');
  context.out.say(
    table(
      ['Org', 'Role'],
      orgs.map(({ slug, role }) => [plain(slug), role]),
    ),
  );
  return { ok: true, orgs };
}

async function createOrg(context: Context, slug: string): Promise<CommandResult> {
  const org = await Server.connect(context).post(OwnOrg, '/v1/orgs', { slug });
  context.out.say(
    plain(`You own ${org.slug}. \`rookery login --org ${org.slug}\` switches to it.`),
  );
  return { ok: true, org };
}

async function leave(context: Context): Promise<CommandResult> {
  const left = await Server.connect(context).delete(RemovedMember, '/v1/me/membership');
  context.out.say('You have left the org.');
  reportEndedTokens(context, left);
  return { ok: true, ...left };
}

async function listPermissions(context: Context): Promise<CommandResult> {
  const permissions = await Server.connect(context).list(PermissionRule, '/v1/permissions');
  const rows = permissions.map(({ permission, roles, holders, summary }) => [
    permission,
    ...Role.options.map((role) => (roles.includes(role) ? 'yes' : '')),
    TOKENS[holders],
    plain(summary),
  ]);
  context.out.say(table(['Permission', ...Role.options, 'Tokens', 'Allows'], rows));
  return { ok: true, permissions };
}
