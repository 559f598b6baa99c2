import { noteResult, percent, sumTrials, nameCauses } from '#core';
import type { FailureGroups, Finding, Result, RunDetail, Totals } from '#protocol';
import { describeGroups } from './failure-groups.js';
import { marksOf } from './run-table.js';
import { clip, colors, count, plain, state, table } from './text.js';

const ROWS_SHOWN = 20;

const TOTAL_NAMES: Record<keyof Totals, string> = {
  planned: 'planned',
  passed: 'passed',
  failed: 'failed',
  unverifiable: 'unable to verify',
  unjudged: 'unjudged',
  not_run: 'not run',
};

interface RunContents {
  failures: FailureGroups;
  results: readonly Result[];
  findings: readonly Finding[];
}

export function runReport(
  run: RunDetail,
  { failures, results, findings }: RunContents,
  showAll: boolean,
): string {
  const title = `${colors.bold(plain(run.local_id))} of ${plain(run.agent)}, revision ${run.revision} of ${run.latest_revision}`;
  if (run.verification === 'pending') {
    return `${title}\nVerification is ${state('pending')}, so nothing is counted yet.`;
  }

  const notable = results.filter(
    (result) =>
      showAll || result.outcome !== 'passed' || result.settled_by === 'review' || result.rewritten,
  );
  const sections = [
    [title, ...summary(run)].join('\n'),
    describeGroups(failures, showAll),
    section(
      ['Scenario', 'Outcome', 'Uploaded', 'Why', 'Title', ''],
      notable.map(resultRow),
      showAll,
      notable.map(({ detail, causes }) => (detail === nameCauses(causes) ? null : detail)),
    ),
    section(['Finding', 'File', 'Field', ''], findings.map(findingRow), showAll),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function summary(run: RunDetail): string[] {
  const { git, criteria } = run;
  const trials = sumTrials(run.trials);
  const source = git && [git.branch, git.commit?.slice(0, 8)].filter(Boolean).join(' at ');
  return [
    [state(run.completion), state(run.verification), ...marksOf(run)].join(', '),
    describeTotals(run),
    ...(trials > run.totals.planned ? [`${run.trials.passed} of ${trials} trials passed`] : []),
    `Pass rate ${percent(run.pass_rate)}, coverage ${percent(run.coverage)} (${criteria.verified} of ${criteria.total} criteria decided)`,
    colors.dim(
      plain(
        `Uploaded ${run.uploaded_at} by ${run.uploaded_by.name}${source ? ` from ${source}` : ''}`,
      ),
    ),
  ];
}

/** What the run's own report says stands beside a total that differs from it. */
function describeTotals({ totals, claimed }: RunDetail): string {
  const parts = (Object.keys(TOTAL_NAMES) as (keyof Totals)[]).flatMap((key) => {
    const claim = claimed?.totals[key] ?? totals[key];
    const aside = claim === totals[key] ? '' : colors.yellow(` (the report says ${claim})`);
    const isShown = totals[key] > 0 || aside !== '' || key === 'passed' || key === 'failed';
    return isShown ? `${totals[key]} ${TOTAL_NAMES[key]}${aside}` : [];
  });
  return parts.join(', ');
}

function section(
  head: string[],
  rows: string[][],
  showAll: boolean,
  details: (string | null)[] = [],
): string {
  if (rows.length === 0) return '';
  const shown = showAll ? rows : rows.slice(0, ROWS_SHOWN);
  const more = rows.length - shown.length;
  return (
    table(head, shown, details) +
    (more > 0 ? colors.dim(`\n${count(more, 'more row')}; --all shows them`) : '')
  );
}

function resultRow(result: Result): string[] {
  const causes = nameCauses(result.causes);
  const why = result.settled_by === 'uploaded' && causes !== '' ? causes : '';
  return [
    plain(result.scenario_id),
    state(result.outcome),
    state(result.uploaded_outcome),
    clip(why, 80),
    clip(result.title ?? '', 60),
    colors.yellow(noteResult(result).join(', ')),
  ];
}

function findingRow({ level, file, field, message }: Finding): string[] {
  return [state(level), clip(file, 80), plain(field ?? ''), clip(message, 160)];
}
