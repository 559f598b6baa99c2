import type { CommandResult, Context } from '../../context.js';
import { findLogin } from '../../credentials/choose-credential.js';
import { CredentialFile, type Login } from '../../credentials/credential-file.js';
import { readServerUrl, signedOut, urlFromEnvironment } from '../../credentials/settings.js';
import { plain } from '../../output/text.js';
import { warnIfOutranked } from './outranked.js';

export function listLogins(context: Context): CommandResult {
  const stored = new CredentialFile(context).read();
  const current = findLogin(stored, context.env);
  const logins = stored.map((login) => {
    const { url, org, name } = login;
    return { url, org, name, current: login === current };
  });
  const rows = logins.map(({ url, org, name, current }) => ({
    Org: plain(current ? `${org} (current)` : org),
    As: plain(name),
    Server: plain(url),
  }));
  context.out.list(rows, 'There is no login. Run `rookery login`.');
  return { ok: true, logins };
}

export async function switchLogin(
  context: Context,
  org: string,
  options: { url?: string },
): Promise<CommandResult> {
  const url =
    options.url === undefined
      ? urlFromEnvironment(context.env)
      : readServerUrl(options.url, '--url');
  const pick = (logins: Login[]): Login => {
    const login = logins.find((stored) => stored.org === org && stored.url === (url ?? stored.url));
    if (login) return login;
    throw signedOut(`You are not signed in to ${org}.`, `Run \`rookery login --org ${org}\`.`);
  };
  const before = await new CredentialFile(context).update((logins) => [
    ...new Set([pick(logins), ...logins]),
  ]);
  const chosen = pick(before);
  context.out.say(plain(`Commands now act in ${org} at ${chosen.url}.`));
  warnIfOutranked(context, chosen);
  return { ok: true, url: chosen.url, org };
}
