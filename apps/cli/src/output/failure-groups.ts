import { listAnalysis, listExample, nameGroupOwner, nameScenarios, noteGroup } from '#core';
import { type FailureGroup, type FailureGroups, sumBy } from '#protocol';
import { colors, count, plain } from './text.js';

const GROUPS_SHOWN = 10;

/** The groups that fit in a report, and a sentence on the rest. */
export function chooseGroups(
  { groups, unlisted }: FailureGroups,
  most = GROUPS_SHOWN,
): { shown: FailureGroup[]; rest: string[] } {
  const left = unlisted + sumBy(groups.slice(most), (group) => group.count);
  const rest = left > 0 ? [`Other groups hold ${count(left, 'more scenario')}.`] : [];
  return { shown: groups.slice(0, most), rest };
}

/** Empty when there is no group. */
export function describeGroups(found: FailureGroups, showAll = false): string {
  const { shown, rest } = chooseGroups(found, showAll ? Infinity : undefined);
  if (shown.length === 0) return '';
  const blocks = shown.map((group, at) => {
    const notes = [...nameGroupOwner(group, shown), ...noteGroup(group)].join(', ');
    const paint = group.outcome === 'failed' ? colors.red : colors.yellow;
    const head = `${at + 1}. ${paint(plain(notes))}: ${colors.bold(plain(group.summary))}`;
    return [head, ...describeFields(group)].join('\n');
  });
  return [`Failures by cause\n${blocks.join('\n\n')}`, ...rest].join('\n\n');
}

function describeFields(group: FailureGroup): string[] {
  const { scenario_id: id, title } = group.example;
  const fields: [string, string[]][] = [
    ['Example', [[id, title].filter(Boolean).join(' ')]],
    ...listExample(group.example),
    ...listAnalysis(group.analysis),
  ];
  if (group.count > 1) fields.unshift(['Scenarios', [nameScenarios(group)]]);
  const width = Math.max(...fields.map(([label]) => label.length));
  return fields.flatMap(([label, lines]) =>
    lines.map((line, at) => plain(`   ${(at === 0 ? label : '').padEnd(width)}  ${line}`)),
  );
}
