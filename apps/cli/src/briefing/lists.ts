import { describeUnindexed } from '#core';
import {
  ChangeKind,
  type Comparison,
  type HistoryEntry,
  type Result,
  type Run,
  type SearchPage,
} from '#protocol';
import { known, paragraphs, section } from './section.js';

export const ROWS_SHOWN = 20;
const BOUNDS = { most: ROWS_SHOWN, characters: 16_000 };

type Settled = Pick<Result, 'outcome' | 'compromised'>;

const outcomeOf = (one: Settled | null): string | undefined =>
  one?.compromised ? 'compromised' : one?.outcome;

export function describeRun({ id, completion, verification, totals }: Run): string {
  return `The run ${id} is ${completion}, and its verification is: ${verification}. Of ${totals.planned} scenarios, ${totals.passed} passed, ${totals.failed} failed, ${totals.unverifiable} are unverifiable, ${totals.unjudged} unjudged and ${totals.not_run} not run.`;
}

export function describeComparison(comparison: Comparison): string {
  const { base, head, agent_version: version, profile } = comparison;
  const counts = ChangeKind.options.map((kind) => `${kind} ${comparison[kind].length}`);
  const changes = comparison.changes.map(({ change, scenario_id, within_noise, ...sides }) =>
    known({
      change,
      scenario_id,
      base: outcomeOf(sides.base),
      head: outcomeOf(sides.head),
      within_noise,
    }),
  );
  return paragraphs(
    `From the run ${base.id} to ${head.id}: ${counts.join(', ')}, unchanged ${comparison.unchanged}.`,
    `Agent version: ${version.change}. Profile: ${profile.change}.`,
    section(
      'Commits',
      [{ base: base.git?.commit ?? null, head: head.git?.commit ?? null }],
      BOUNDS,
    ),
    section('Changes, gravest first', changes, { most: 60, characters: 12_000 }),
    section('Changes to the set-up', [...(version.fields ?? []), ...(profile.fields ?? [])], {
      most: 10,
      characters: 5000,
    }),
  );
}

export function describeMatches({
  items,
  next_cursor: cursor,
  unindexed_runs,
}: SearchPage): string {
  const rows = items.map((match) => {
    const { run_id, scenario_id, trial, started_at, part, excerpt } = match;
    return { run_id, scenario_id, trial, started_at, outcome: outcomeOf(match), part, excerpt };
  });
  return paragraphs(
    section('Matches, newest run first', rows, BOUNDS) || 'Nothing matches.',
    cursor === null ? '' : `There may be more. Ask again with the cursor ${cursor}`,
    unindexed_runs > 0 ? describeUnindexed(unindexed_runs) : '',
  );
}

export function describeHistory(entries: readonly HistoryEntry[]): string {
  const rows = entries.map((entry) =>
    known({
      run_id: entry.run.id,
      run: entry.run.local_id,
      outcome: outcomeOf(entry),
      trials: entry.trials,
      definition: entry.definition_digest?.slice(0, 8),
      detail: entry.detail,
    }),
  );
  return section('Results, newest first', rows, BOUNDS) || 'No run has this scenario.';
}
