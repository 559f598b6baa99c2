import { type Command, Option } from 'commander';
import { CreatedToken, DEFAULT_TOKEN_DAYS, Id, Token } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { clip, colors, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { moment } from './arguments.js';
import {
  chooseProjects,
  type GrantOptions,
  projectNames,
  warnIfBlind,
  withGrantOptions,
} from './grants.js';
import { minute } from './minute.js';

interface CreateOptions extends GrantOptions {
  allProjects?: boolean;
  expires?: string;
}

export function addTokenCommands(program: Command, run: Invoke): void {
  const token = program.command('token').description('create, list and revoke service tokens');
  withGrantOptions(token.command('create'))
    .description('create a service token, and show it once')
    .argument('<name>', 'what it is for')
    .addOption(new Option('--all-projects', 'pin it to no project').conflicts('projects'))
    .option(
      '--expires <when>',
      `a span or a date (default: ${DEFAULT_TOKEN_DAYS}d)`,
      moment('ahead'),
    )
    .action(run(createToken));
  token
    .command('list')
    .description("list your tokens; as an admin, everyone's")
    .option('--all', 'expired and revoked ones too')
    .action(run(listTokens));
  token
    .command('revoke')
    .description('revoke a token')
    .argument('<token>', 'its name or id')
    .action(run(revokeToken));
}

async function createToken(
  context: Context,
  name: string,
  options: CreateOptions,
): Promise<CommandResult> {
  if (options.allProjects && context.options.project !== undefined) {
    throw new CliError(
      'invalid_request',
      '--all-projects and --project disagree.',
      'Give one of them.',
    );
  }
  const reach = options.allProjects
    ? { all_projects: true }
    : { projects: await chooseProjects(context, options) };
  const body = { name, ...reach, scopes: options.scope, expires_at: options.expires };
  const token = await Server.connect(context).post(CreatedToken, '/v1/tokens', body);
  warnIfBlind(context, token);
  context.out.say(
    plain(
      `Created ${name} for ${projectNames(token.projects)}, with ${token.scopes.join(', ')}, until ${minute(token.expires_at)}.`,
    ),
  );
  context.out.say(
    `Store it as ROOKERY_TOKEN now; it is not shown again.\n\n${colors.bold(plain(token.secret))}`,
  );
  return { ok: true, token };
}

async function listTokens(context: Context, { all }: { all?: boolean }): Promise<CommandResult> {
  const query = { state: all ? undefined : 'active', project: context.options.project };
  const tokens = await Server.connect(context).list(Token, '/v1/tokens', query);
  const rows = tokens.map((token) => ({
    Name: clip(token.name, 30),
    Token: plain(token.hint ?? ''),
    Maker: clip(token.maker.name, 30),
    Projects: clip(projectNames(token.projects), 30),
    Scopes: token.kind === 'personal' ? 'as its maker' : plain(token.scopes.join(' ')),
    Expires: token.state === 'active' ? minute(token.expires_at) : colors.red(token.state),
    'Last used': minute(token.last_used_at),
    Id: token.id,
  }));
  context.out.list(rows, 'There is no token. `rookery token create` makes one.');
  return { ok: true, tokens };
}

async function revokeToken(context: Context, nameOrId: string): Promise<CommandResult> {
  const server = Server.connect(context);
  const id = Id.safeParse(nameOrId).data ?? (await findIdByName(server, nameOrId));
  const token = await server.delete(Token, route`/v1/tokens/${id}`);
  context.out.say(plain(`Revoked ${token.name}.`));
  return { ok: true, token };
}

/** Matched here, and never repeated: what was typed may be the secret, pasted by mistake. */
async function findIdByName(server: Server, name: string): Promise<string> {
  const active = await server.list(Token, '/v1/tokens', { state: 'active' });
  const [first, second] = active.filter((token) => token.name === name);
  if (first && !second) return first.id;
  const remedy = 'Give the id that `rookery token list` shows.';
  throw first
    ? new CliError('ambiguous', 'Several active tokens have that name.', remedy)
    : new CliError('not_found', 'No active token has that name.', remedy);
}
