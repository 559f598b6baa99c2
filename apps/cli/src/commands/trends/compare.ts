import { BaselineAnswer, Comparison, type Run } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { route, Server } from '../../server/server.js';
import { findVerifiedRun } from '../find-run.js';
import { compareReport } from './compare-report.js';

export interface CompareOptions {
  all?: boolean;
  timeout: number;
}

export async function compare(
  context: Context,
  first: string | undefined,
  second: string | undefined,
  options: CompareOptions,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const ids = second === undefined ? { head: first } : { base: first, head: second };
  const comparison = await loadComparison(context, server, ids, options.timeout);
  const { base, head } = comparison;
  if (base.project_id !== head.project_id || base.agent !== head.agent) {
    const message = 'The runs are of different agents, whose scenario ids may be unrelated.';
    context.out.warn({ code: 'different_agents', message });
  }
  const url = server.url + route`/compare?base=${base.id}&head=${head.id}`;
  context.out.say(`${compareReport(comparison, options.all === true)}\n\n${url}`);
  return { ok: true, ...comparison, url };
}

/** Without `base`, against the baseline. */
export async function loadComparison(
  context: Context,
  server: Server,
  ids: { base?: string; head?: string },
  waitSeconds: number,
): Promise<Comparison> {
  const head = await findVerifiedRun(context, server, ids.head, waitSeconds);
  const base = await (ids.base === undefined
    ? findBaseline(server, head)
    : findVerifiedRun(context, server, ids.base, waitSeconds));
  return server.get(Comparison, route`/v1/runs/${head.id}/compare`, {
    revision: head.revision,
    base: base.id,
    base_revision: base.revision,
  });
}

async function findBaseline(server: Server, run: Run): Promise<Pick<Run, 'id' | 'revision'>> {
  const { baseline } = await server.get(BaselineAnswer, route`/v1/runs/${run.id}/baseline`);
  if (baseline) return { id: baseline.run_id, revision: baseline.revision };
  throw new CliError(
    'no_baseline',
    `The run ${run.local_id} has no baseline: none is pinned, and no other run passed on the default branch.`,
    'Name both runs: `rookery compare BASE HEAD`.',
  );
}
