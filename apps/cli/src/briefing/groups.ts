import { noteGroup } from '#core';
import { type FailureGroup, type FailureGroups, sumBy } from '#protocol';
import { known, paragraphs, section } from './section.js';

export const GROUPS_SHOWN = 6;
const SCENARIOS_NAMED = 20;

export function describeCause(group: FailureGroup): string {
  const { summary, agent, profile, scenario_ids: ids } = group;
  const cause = known({ summary, notes: noteGroup(group), agent, profile });
  const scenarios = { scenario_ids: ids.slice(0, SCENARIOS_NAMED) };
  return section('Cause', [cause, scenarios], { most: 2, characters: 1200 });
}

/** Each group with its example, from the one at `offset` on. */
export function describeGroups({ groups, unlisted }: FailureGroups, offset = 0): string {
  const shown = groups.slice(offset, offset + GROUPS_SHOWN).map((group, index) => {
    const {
      run_id: run,
      scenario_id,
      trial,
      asked,
      expected,
      actual,
      reply,
      error,
    } = group.example;
    const example = [
      known({ scenario_id, trial, asked }),
      known({ expected, actual }),
      known({ reply, error, last_calls: group.example.calls }),
    ];
    return paragraphs(
      `## Group ${offset + index + 1} of ${groups.length}`,
      describeCause(group),
      section(`Example, from the run ${run}`, example, { most: 3, characters: 2100 }),
    );
  });
  return paragraphs(...shown, describeRest({ groups, unlisted }, offset + GROUPS_SHOWN));
}

export function describeRest({ groups, unlisted }: FailureGroups, shown: number): string {
  const rest = unlisted + sumBy(groups.slice(shown), ({ count }) => count);
  return rest > 0 ? `Scenarios in further groups, which are not shown: ${rest}.` : '';
}
