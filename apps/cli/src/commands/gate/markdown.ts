import { listExample, nameGroupOwner, nameScenarios, noteGroup } from '#core';
import type { Decision, FailureGroups, GateReason, WaiverTerms } from '#protocol';
import { chooseGroups } from '../../output/failure-groups.js';
import { clip, count } from '../../output/text.js';
import {
  describeFigures,
  describeScope,
  type GateReport,
  isChangedDefinition,
  listCandidates,
  nameSubject,
  withoutGrouped,
} from './describe-decision.js';
import { drawInterval } from './draw-interval.js';

/** With these, a summary stays under the 1 MiB that GitHub accepts of a step. */
const MAX_ROWS = 50;
const MAX_CELL_LENGTH = 600;

/** `lead` is blocks of Markdown that follow the verdict. */
export function toMarkdown(report: GateReport, lead: string[] = []): string {
  const decision = 'id' in report ? report : null;
  const notes = decision?.notes ?? [];
  const scope = decision?.partial ? ` (${describeScope(decision).replace(/: $/, '')})` : '';
  const changed = [...report.reasons, ...notes].filter(isChangedDefinition);
  return [
    `## Rookery gate: ${decision?.decision === 'pass' ? '✅ pass' : '❌ block'}${scope}`,
    decision ? describeSubject(decision) : 'The server made no decision.',
    ...lead,
    ...(report.failures ? groupSection(report.failures) : []),
    ...section('Changed definitions', ['Note', 'What'], changed, reasonRow),
    ...section(
      'Reasons',
      ['Reason', 'What'],
      withoutGrouped(report.reasons, report.failures),
      reasonRow,
    ),
    ...section(
      'Waivers',
      ['Scenario', 'Why', 'Approver', 'Until'],
      decision?.waivers ?? [],
      waiverRow,
    ),
    ...section(
      'Notes',
      ['Note', 'What'],
      notes.filter((note) => !isChangedDefinition(note)),
      reasonRow,
    ),
  ].join('\n\n');
}

function describeSubject(decision: Decision): string {
  const { statistics } = decision;
  const made = `${link('Decided', decision.url)} under policy version ${decision.policy_version}`;
  const candidates = listCandidates(decision).slice(0, MAX_ROWS);
  return [
    `${made}, on ${link(literal(nameSubject(decision)), decision.subject.url)}.`,
    describeFigures(decision),
    ...(statistics
      ? [literal(statistics.summary), `\`\`\`text\n${drawInterval(statistics)}\n\`\`\``]
      : []),
    ...(candidates.length > 1 ? [candidates.map((line) => `- ${literal(line)}`).join('\n')] : []),
  ].join('\n\n');
}

function groupSection(failures: FailureGroups): string[] {
  const { shown, rest } = chooseGroups(failures);
  if (shown.length === 0) return [];
  const blocks = shown.map((group) => {
    const notes = [...nameGroupOwner(group, shown).map(literal), ...noteGroup(group)].join(', ');
    const fields: [string, string[]][] = [
      ['Scenarios', [nameScenarios(group)]],
      ['Example', [group.example.scenario_id]],
      ...listExample(group.example),
    ];
    const lines = fields.map(([label, texts]) => `- ${label}: ${texts.map(literal).join(', ')}`);
    return `**${notes}**: ${literal(group.summary)}\n\n${lines.join('\n')}`;
  });
  return ['### Failures by cause', ...blocks, ...rest];
}

function section<T>(
  title: string,
  head: string[],
  items: readonly T[],
  toRow: (item: T) => string[],
): string[] {
  if (items.length === 0) return [];
  const rows = [head, head.map(() => '---'), ...items.slice(0, MAX_ROWS).map(toRow)];
  const more = items.length - MAX_ROWS;
  return [
    `### ${title}`,
    rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    ...(more > 0 ? [`The decision has ${count(more, 'more row')}.`] : []),
  ];
}

function reasonRow({ code, message, remedy, url }: GateReason): string[] {
  return [
    link(literal(code), url),
    literal(remedy === undefined ? message : `${message} ${remedy}`),
  ];
}

function waiverRow({
  scenario_id: id,
  reason,
  approver,
  expires_at: until,
}: WaiverTerms): string[] {
  return [id, reason, approver.name, until].map(literal);
}

/**
 * Outside text as a code span: escaping alone would leave GitHub to link its URLs and mentions.
 * A table is cut into cells before spans are read, so `|` is swapped for a look-alike.
 */
export function literal(text: string): string {
  return `\` ${clip(text, MAX_CELL_LENGTH).replaceAll('`', "'").replaceAll('|', '¦')} \``;
}

function link(label: string, url: string | null): string {
  if (url === null) return label;
  const percentEncoded = (char: string): string => `%${char.charCodeAt(0).toString(16)}`;
  return `[${label}](${url.replace(/[ ()<>|`]/g, percentEncoded)})`;
}
