import type { Command } from 'commander';
import { DEFAULT_SCOPES, type ProjectRef } from '#protocol';
import type { Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { listOf } from '../options.js';
import { scopeList } from './arguments.js';

/** What tokens and trusts have in common. */
export interface GrantOptions {
  projects?: string[];
  scope?: string[];
}

export function withGrantOptions(command: Command): Command {
  return command
    .option('--projects <ids>', 'the projects that it reaches (default: this one)', listOf)
    .option(
      '--scope <permissions>',
      `what it may do (default: ${DEFAULT_SCOPES.join()})`,
      scopeList,
    );
}

export async function chooseProjects(
  context: Context,
  { projects }: GrantOptions,
): Promise<string[]> {
  return projects ?? [(await requireHostedProject(context)).info.id];
}

export function warnIfBlind({ out }: Context, { scopes }: { scopes: string[] }): void {
  if (scopes.includes('evidence:read') || !scopes.includes('evidence:write')) return;
  out.warn({ code: 'cannot_read', message: 'The CLI also needs evidence:read to sync.' });
}

export function projectNames(projects: ProjectRef[] | null): string {
  return projects === null
    ? 'all projects'
    : plain(projects.map(({ local_id }) => local_id).join(', '));
}
