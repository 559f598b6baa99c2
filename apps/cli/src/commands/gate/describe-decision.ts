import { nameOwner, percent } from '#core';
import {
  type Decision,
  type DecisionSummary,
  type FailureGroups,
  type GateReason,
  type GateVerdict,
  groupBy,
} from '#protocol';
import { chooseGroups, describeGroups } from '../../output/failure-groups.js';
import { colors, count, plain } from '../../output/text.js';
import { NO_GROUPS } from '../../server/failure-groups.js';
import { drawInterval } from './draw-interval.js';

/** Of each code, so that many of one kind hide no other. */
const MAX_LISTED = 10;
/** The scenarios of a group this small each keep their own line and link. */
const MAX_REPEATED = 3;

export const JUNIT_SUITE = 'rookery gate';

/** A decision, or the reason why the server could not be asked for one. */
export type GateReport = (Decision | Pick<Decision, 'reasons'>) & { failures?: FailureGroups };

export function describeDecision(decision: Decision, failures = NO_GROUPS): string {
  const { notes, waivers, statistics } = decision;
  const groups = describeGroups(failures);
  const reasons = withoutGrouped(decision.reasons, failures);
  const waiverLines = waivers.map(({ scenario_id: id, approver, expires_at: until, reason }) =>
    plain(`  - ${id}, by ${approver.name} until ${until}: ${reason}`),
  );
  const what = `${describeScope(decision)}${nameSubject(decision)}`;
  return [
    `${verdictWord(decision.decision)}  ${plain(what)}, policy version ${decision.policy_version}`,
    describeFigures(decision),
    ...listCandidates(decision).map((line) => plain(`  ${line}`)),
    ...(statistics ? ['', plain(statistics.summary), drawInterval(statistics)] : []),
    '',
    ...(groups ? [groups, ''] : []),
    ...listReasons('Reasons', reasons, colors.red),
    ...(waivers.length > 0 ? ['Waivers', ...waiverLines, ''] : []),
    ...listReasons('Notes', changedFirst(notes), colors.yellow),
    plain(decision.url),
  ].join('\n');
}

/** A group stands for its scenarios, so of their `failed` and `unverifiable` only its example's stays. */
export function withoutGrouped(reasons: readonly GateReason[], failures = NO_GROUPS): GateReason[] {
  const { shown } = chooseGroups(failures);
  return reasons.filter(
    ({ code, scenario_id: id, agent, profile }) =>
      !shown.some(
        (group) =>
          id !== null &&
          code === group.outcome &&
          (agent ?? group.agent) === group.agent &&
          (profile ?? group.profile) === group.profile &&
          id !== group.example.scenario_id &&
          group.count > MAX_REPEATED &&
          group.scenario_ids.includes(id),
      ),
  );
}

/** Starts the headline of a partial decision. */
export function describeScope({ partial, totals, suite_size: all }: DecisionSummary): string {
  if (!partial) return '';
  const isShort = all !== null && all > totals.planned;
  return isShort ? `partial, ${totals.planned} of ${all} scenarios: ` : 'partial: ';
}

/** The commit, where several runs were pooled. */
export function nameSubject({ subject, agents, checkout }: Decision): string {
  const runs = agents.flatMap(({ candidates }) => candidates.flatMap((one) => one.runs));
  if (runs.length < 2) {
    const owner = subject.agent === null ? '' : ` of ${subject.agent}`;
    return `${subject.kind} ${subject.local_id}${owner}, revision ${subject.revision}`;
  }
  const commit = checkout.commit === null ? '' : ` of commit ${checkout.commit.slice(0, 12)}`;
  return `${runs.length} runs${commit}${checkout.changes ? ' with uncommitted changes' : ''}`;
}

export function listCandidates({ agents }: Decision): string[] {
  return agents.flatMap(({ local_id: agent, candidates }) =>
    candidates.map(({ profile, decision, runs, baseline }) => {
      const parts = [
        count(runs.length, 'run'),
        ...(baseline ? [`baseline ${baseline.local_id}, revision ${baseline.revision}`] : []),
      ];
      return `${nameOwner({ agent, profile: profile ?? undefined })}: ${decision}, ${parts.join(', ')}`;
    }),
  );
}

export function isChangedDefinition({ code }: GateReason): boolean {
  return code === 'definition_changed';
}

function changedFirst(notes: readonly GateReason[]): GateReason[] {
  return [
    ...notes.filter(isChangedDefinition),
    ...notes.filter((one) => !isChangedDefinition(one)),
  ];
}

export function describeFigures({ totals, compromised, ...rates }: DecisionSummary): string {
  const others = {
    failed: totals.failed,
    'unable to verify': totals.unverifiable,
    unjudged: totals.unjudged,
    'not run': totals.not_run,
    compromised,
    waived: rates.waived,
  };
  const counts = Object.entries(others).flatMap(([name, n]) => (n > 0 ? `, ${n} ${name}` : []));
  const passed = `${totals.passed} of ${count(totals.planned, 'scenario')} passed${counts.join('')}`;
  return `${passed}. Pass rate ${percent(rates.pass_rate)}, coverage ${percent(rates.coverage)}.`;
}

export function verdictWord(verdict: GateVerdict): string {
  return colors.bold(verdict === 'pass' ? colors.green('PASS') : colors.red('BLOCK'));
}

function listReasons(
  title: string,
  reasons: readonly GateReason[],
  paint: (text: string) => string,
): string[] {
  if (reasons.length === 0) return [];
  const lines = [...groupBy(reasons, ({ code }) => code)].flatMap(([code, ofCode]) => {
    const label = `  ${paint(plain(code))}  `;
    const listed = ofCode.slice(0, MAX_LISTED).flatMap(({ message, url, scenario_id: id }) => {
      const hasOwnPage = url !== null && id !== null && code !== 'evidence_gap';
      return [label + plain(message), ...(hasOwnPage ? [colors.dim(`    ${plain(url)}`)] : [])];
    });
    const more = ofCode.length - MAX_LISTED;
    const remedy = ofCode[0]?.remedy;
    return [
      ...listed,
      ...(more > 0 ? [`${label}And ${more} more, which the decision lists.`] : []),
      ...(remedy === undefined ? [] : [`    ${plain(remedy)}`]),
    ];
  });
  return [title, ...lines, ''];
}
