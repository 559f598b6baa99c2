import type { Command } from 'commander';
import { Member, MemberLink, RemovedMember, Role } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { clip, count, plain, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { roleName } from './arguments.js';
import { minute } from './minute.js';

export const MEMBER_ARGUMENT = ['<member>', 'an email address or an id'] as const;

export function addMemberCommands(program: Command, run: Invoke): void {
  const member = program
    .command('member')
    .description('list, change and remove members (`invite` adds them)');
  member
    .command('list')
    .description("list the org's members")
    .option('--role <role>', 'only those with this role', roleName)
    .action(run(listMembers));
  member
    .command('set-role')
    .description("change a member's role")
    .argument(...MEMBER_ARGUMENT)
    .argument('<role>', Role.options.join(', '), roleName)
    .action(run(setRole));
  member
    .command('link')
    .description('print a link that signs a member in again, to this org alone')
    .argument(...MEMBER_ARGUMENT)
    .action(run(makeLink));
  member
    .command('remove')
    .description('remove a member, which ends their tokens and sign-ins')
    .argument(...MEMBER_ARGUMENT)
    .action(run(removeMember));
}

export function nameOf({ email, name, id }: Member): string {
  return plain(email ?? name ?? id);
}

export function memberTable(members: Member[]): string {
  const rows = members.map(({ email, name, role, id }) => [
    plain(email ?? '–'),
    clip(name ?? '', 40),
    role,
    id,
  ]);
  return table(['Email', 'Name', 'Role', 'Id'], rows);
}

export function reportEndedTokens({ out }: Context, { ended_tokens: tokens }: RemovedMember): void {
  if (tokens.length === 0) return;
  out.say(
    plain(
      `That ended ${count(tokens.length, 'token')}: ${tokens.map(({ name }) => name).join(', ')}.`,
    ),
  );
}

async function listMembers(context: Context, { role }: { role?: Role }): Promise<CommandResult> {
  const members = await Server.connect(context).list(Member, '/v1/members', { role });
  context.out.say(members.length > 0 ? memberTable(members) : 'No member has that role.');
  return { ok: true, members };
}

async function setRole(context: Context, who: string, role: Role): Promise<CommandResult> {
  const member = await Server.connect(context).patch(Member, route`/v1/members/${who}`, { role });
  context.out.say(`${nameOf(member)} now has the role ${member.role}.`);
  return { ok: true, member };
}

async function makeLink(context: Context, who: string): Promise<CommandResult> {
  const link = await Server.connect(context).call(MemberLink, {
    method: 'POST',
    path: route`/v1/members/${who}/sign-in-link`,
  });
  const { out } = context;
  out.say(`Send this link to ${nameOf(link.member)}. Whoever opens it acts as them in this org:`);
  out.say(`\n  ${plain(link.url)}\n`);
  out.say(`It works once, until ${minute(link.expires_at)}, and is shown only now.`);
  return { ok: true, link };
}

async function removeMember(context: Context, who: string): Promise<CommandResult> {
  const removed = await Server.connect(context).delete(RemovedMember, route`/v1/members/${who}`);
  context.out.say(`Removed ${nameOf(removed.member)}.`);
  reportEndedTokens(context, removed);
  return { ok: true, ...removed };
}
