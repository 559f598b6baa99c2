import { Invitation, IssuedInvitation, type Role } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { minute } from '../admin/minute.js';

const PATH = '/v1/invitations';

export interface InviteOptions {
  role: Role;
  days?: number;
}

export async function createInvitation(
  context: Context,
  email: string,
  { role, days }: InviteOptions,
): Promise<CommandResult> {
  const body = { email, role, expires_in_days: days };
  const invitation = await Server.connect(context).post(IssuedInvitation, PATH, body);
  const { out } = context;
  out.say(plain(`Send this link to ${invitation.email}, who joins as ${role}:`));
  out.say(`\n  ${plain(invitation.url)}\n`);
  out.say(`It works once, until ${minute(invitation.expires_at)}, and is shown only now.`);
  return { ok: true, invitation };
}

export async function listInvitations(context: Context): Promise<CommandResult> {
  const invitations = await Server.connect(context).list(Invitation, PATH);
  const rows = invitations.map(({ email, role, invited_by, expires_at }) => ({
    Address: plain(email),
    Role: role,
    'Invited by': plain(invited_by),
    Expires: minute(expires_at),
  }));
  context.out.list(rows, 'No invitation is open.');
  return { ok: true, invitations };
}

export async function revokeInvitation(context: Context, which: string): Promise<CommandResult> {
  const path = route`/v1/invitations/${which}`;
  const invitation = await Server.connect(context).delete(Invitation, path);
  context.out.say(plain(`The invitation to ${invitation.email} is revoked.`));
  return { ok: true, invitation };
}
