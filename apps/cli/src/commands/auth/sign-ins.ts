import { SignIn } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { minute } from '../admin/minute.js';

export async function listSignIns(
  context: Context,
  { all }: { all?: boolean },
): Promise<CommandResult> {
  const signIns = await Server.connect(context).list(SignIn, '/v1/sign-ins', { all });
  const rows = signIns.map((signIn) => ({
    Id: signIn.id,
    Member: plain(signIn.member.email ?? signIn.member.id),
    Kind: signIn.current ? `${signIn.kind} (this one)` : signIn.kind,
    Device: clip(signIn.device, 30),
    Address: plain(signIn.address),
    'Last used': minute(signIn.last_used_at),
  }));
  context.out.list(rows, 'No browser or CLI is signed in.');
  return { ok: true, sign_ins: signIns };
}

export async function revokeSignIn(context: Context, id: string): Promise<CommandResult> {
  const signIn = await Server.connect(context).delete(SignIn, route`/v1/sign-ins/${id}`);
  const { kind, member } = signIn;
  context.out.say(plain(`The ${kind} sign-in of ${member.email ?? member.id} has ended.`));
  return { ok: true, sign_in: signIn };
}
