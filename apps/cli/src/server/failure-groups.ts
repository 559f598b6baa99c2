import { FailureGroups, type Run } from '#protocol';
import { toCliError } from '../cli-error.js';
import type { Output } from '../output/output.js';
import { route, type Server } from './server.js';

/** Groups only explain an answer that is already there, so nobody waits long for them. */
const PATIENCE = { retries: 1, giveUpAfterMs: 15_000 };

export const NO_GROUPS: FailureGroups = { groups: [], unlisted: 0 };

export function fetchRunGroups(
  server: Server,
  { id, revision }: Pick<Run, 'id'> & Partial<Pick<Run, 'revision'>>,
): Promise<FailureGroups> {
  const path = route`/v1/runs/${id}/failure-groups`;
  return server.call(FailureGroups, { method: 'GET', path, query: { revision }, ...PATIENCE });
}

export function fetchDecisionGroups(server: Server, decisionId: string): Promise<FailureGroups> {
  const path = route`/v1/decisions/${decisionId}/failure-groups`;
  return server.call(FailureGroups, { method: 'GET', path, ...PATIENCE });
}

/** For a command whose result and exit code must not depend on the groups. */
export function orNoGroups(
  out: Pick<Output, 'warn'>,
  fetching: Promise<FailureGroups>,
): Promise<FailureGroups> {
  return fetching.catch((error: unknown) => {
    const message = `The failures could not be grouped. ${toCliError(error).message}`;
    out.warn({ code: 'groups_unavailable', message });
    return NO_GROUPS;
  });
}
