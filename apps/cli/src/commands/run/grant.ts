import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { GrantStore } from '../../runner/grant-store.js';
import { Workspace } from '../../workspace/workspace.js';

function openStore(context: Context): GrantStore {
  return new GrantStore(context, Workspace.require(context));
}

export function listGrants(context: Context): CommandResult {
  const grants = openStore(context).list();
  const rows = grants.map((grant) => ({
    Rule: plain(grant.rule),
    Granted: plain(grant.granted_at),
  }));
  context.out.list(rows, 'Nothing is granted for this workspace.');
  return { ok: true, grants };
}

export function addGrant(context: Context, rule: string): CommandResult {
  openStore(context).add(rule);
  context.out.say(`${plain(rule)} is granted for this workspace.`);
  return { ok: true, rule };
}

export function removeGrant(context: Context, rule: string): CommandResult {
  const store = openStore(context);
  if (!store.has(rule)) {
    throw new CliError(
      'not_found',
      `${rule} is not granted here.`,
      '`rookery grant list` shows what is.',
    );
  }
  store.remove(rule);
  context.out.say(`${plain(rule)} is no longer granted.`);
  return { ok: true, rule };
}
