import { describeUnindexed, splitAtMarks } from '#core';
import type { Outcome, SearchMatch } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { colors, plain, showOutcome } from '../../output/text.js';
import { searchProject } from '../../server/search.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { findRun } from '../find-run.js';
import { readDate } from '../options.js';

interface SearchOptions {
  outcome?: Outcome;
  run?: string;
  scenario?: string;
  branch?: string;
  since?: string;
  until?: string;
  limit: number;
}

export async function search(
  context: Context,
  words: string[],
  options: SearchOptions,
): Promise<CommandResult> {
  const since = readDate('--since', options.since);
  const until = readDate('--until', options.until);
  const project = await requireHostedProject(context);
  const run =
    options.run === undefined ? undefined : await findRun(context, project.server, options.run);
  const query = {
    ...options,
    q: words.join(' '),
    agent: context.options.entity,
    run: run?.id,
    since,
    until,
  };
  const { items, next_cursor: cursor, unindexed_runs } = await searchProject(project, query);

  const { out } = context;
  out.say(items.length > 0 ? items.map(showMatch).join('\n\n') : 'Nothing matches.');
  if (cursor !== null) out.say('\nThere may be more. Raise --limit, or narrow the search.');
  if (unindexed_runs > 0) {
    out.warn({ code: 'not_indexed', message: describeUnindexed(unindexed_runs) });
  }
  return { ok: true, matches: items, more: cursor !== null, unindexed_runs };
}

function showMatch(match: SearchMatch): string {
  const scenario = plain(match.scenario_id) + (match.trial > 1 ? ` trial ${match.trial}` : '');
  const run = colors.dim(plain(`${match.agent}, run ${match.run_local_id}`));
  const excerpt = splitAtMarks(match)
    .map((piece, index) => (index % 2 === 1 ? colors.bold(plain(piece)) : plain(piece)))
    .join('');
  const part = colors.dim(`${match.part.replace('_', ' ')}:`);
  return `${scenario}  ${showOutcome(match)}  ${run}\n  ${part} ${excerpt}`;
}
