import { type Command, Option } from 'commander';
import { type CiProvider, CiTrust, Me } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { clip, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { wholeNumber } from '../options.js';
import { claim } from './arguments.js';
import {
  chooseProjects,
  type GrantOptions,
  projectNames,
  warnIfBlind,
  withGrantOptions,
} from './grants.js';
import { minute } from './minute.js';

interface AddOptions extends GrantOptions {
  github?: string;
  gitlab?: string;
  issuer?: string;
  ref?: string;
  environment?: string;
  claim?: Record<string, string>;
  lifetime?: number;
}

const JOB_SETTINGS: Record<CiProvider, (url: string, org: string) => string[]> = {
  github: (url, org) => [
    'permissions:',
    '  contents: read',
    '  id-token: write',
    'env:',
    `  ROOKERY_URL: ${url}`,
    `  ROOKERY_ORG: '${org}'`,
  ],
  gitlab: (url, org) => [
    'id_tokens:',
    '  ROOKERY_OIDC_TOKEN:',
    `    aud: ${url}`,
    'variables:',
    `  ROOKERY_URL: ${url}`,
    `  ROOKERY_ORG: '${org}'`,
  ],
};

export function addTrustCommands(program: Command, run: Invoke): void {
  const trust = program.command('trust').description('let CI jobs sign in with no stored secret');
  withGrantOptions(trust.command('add'))
    .description('trust the jobs of a repository; * in a condition stands for any text')
    .argument('<name>', 'what to call it')
    .addOption(new Option('--github <owner/name>', 'a GitHub repository').conflicts('gitlab'))
    .option('--gitlab <group/name>', 'a GitLab project')
    .option('--issuer <url>', 'the issuer of a self-hosted GitHub or GitLab')
    .option('--ref <ref>', 'only this branch, or a full ref such as refs/tags/v*')
    .option('--environment <name>', 'only jobs in this environment')
    .option('--claim <name=value>', 'a further claim that must match (repeatable)', claim)
    .option('--lifetime <minutes>', "how long a job's token lasts (default: 60)", wholeNumber)
    .action(run(addTrust));
  trust.command('list').description('list the trusts').action(run(listTrusts));
  trust
    .command('remove')
    .description('remove a trust, which ends the tokens that it gave')
    .argument('<trust>', 'its name or id')
    .action(run(removeTrust));
}

async function addTrust(
  context: Context,
  name: string,
  options: AddOptions,
): Promise<CommandResult> {
  const { github, gitlab, issuer, ref, environment } = options;
  const repository = github ?? gitlab;
  if (repository === undefined) {
    throw new CliError(
      'invalid_request',
      'No repository is named.',
      'Give --github OWNER/NAME or --gitlab GROUP/NAME.',
    );
  }
  const body = {
    name,
    provider: github === undefined ? 'gitlab' : 'github',
    issuer,
    repository,
    ref,
    environment,
    claims: options.claim,
    projects: await chooseProjects(context, options),
    scopes: options.scope,
    lifetime_minutes: options.lifetime,
  };
  const server = Server.connect(context);
  const { org } = await server.get(Me, '/v1/me');
  const trust = await server.post(CiTrust, '/v1/ci/trusts', body);
  warnIfBlind(context, trust);
  context.out.say(
    plain(
      `Jobs of ${describeJobs(trust)} get ${trust.scopes.join(', ')} on ${projectNames(trust.projects)}.`,
    ),
  );
  context.out.say('Add this to the job:\n');
  for (const line of JOB_SETTINGS[trust.provider](trust.audience, org.slug)) {
    context.out.say(plain(line));
  }
  return { ok: true, trust };
}

function describeJobs({ repository, ref, environment, claims }: CiTrust): string {
  const conditions = [...Object.entries({ ref, environment }), ...Object.entries(claims)].flatMap(
    ([name, value]) => (value === null ? [] : `${name}=${value}`),
  );
  return `${repository} (${conditions.join(', ') || 'any ref, and pull requests'})`;
}

async function listTrusts(context: Context): Promise<CommandResult> {
  const trusts = await Server.connect(context).list(CiTrust, '/v1/ci/trusts', {
    project: context.options.project,
  });
  const rows = trusts.map((trust) => ({
    Name: clip(trust.name, 30),
    Provider: trust.provider,
    Jobs: plain(describeJobs(trust)),
    Projects: clip(projectNames(trust.projects), 30),
    Scopes: plain(trust.scopes.join(' ')),
    'Last used': minute(trust.last_used_at),
  }));
  context.out.list(rows, 'No CI job is trusted. `rookery trust add` trusts some.');
  return { ok: true, trusts };
}

async function removeTrust(context: Context, name: string): Promise<CommandResult> {
  const trust = await Server.connect(context).delete(CiTrust, route`/v1/ci/trusts/${name}`);
  context.out.say(plain(`Removed ${trust.name}, and ended the tokens that it gave.`));
  return { ok: true, trust };
}
