// What webhooks are told of a decision: codes, ids and counts, and none of the evidence's text.
import type { News } from '#events';
import { type Decision, type GateReason, type GateSettingChanges, groupBy } from '#protocol';
import type { Regression } from './find-regressions.js';

const MAX_LISTED = 100;
const MAX_NAMED = 5;

export const VERDICT_EVENTS = ['gate.blocked', 'gate.passed', 'gate.partial'] as const;

type Named = Pick<GateReason, 'agent' | 'scenario_id'>;

/** Null while the gate is only waiting for the server: the answer is still to come. */
export function tellVerdict(decision: Decision, tighten: GateSettingChanges): News | null {
  const { reason_codes: codes, exit_code: exitCode, partial, totals, checkout, subject } = decision;
  const isWaiting = codes.includes('verification_pending') || codes.includes('judging_pending');
  if (isWaiting && exitCode !== 2) return null;
  // A receiver would ship the commit, which is not the code that passed. A CI build may edit files.
  const { uncommitted_changes: isEdited, ci } = locate(decision);
  if (decision.decision === 'pass' && isEdited && !ci) return null;

  const reasons = decision.reasons.map(({ code, agent, profile, scenario_id }) => ({
    code,
    agent,
    profile,
    scenario_id,
  }));
  // Jobs that ask different questions of one commit would otherwise take turns to be news.
  const question = [
    checkout.commit === null ? subject.id : [checkout.commit, checkout.changes],
    decision.agents.map((one) => [one.local_id, one.candidates.map(({ profile }) => profile)]),
    decision.scenarios.map((one) => one.scenario_id),
    tighten,
  ];
  const [type, headline] = nameVerdict(decision);
  const lines = [...groupBy(reasons, ({ code }) => code)].map(([code, ofCode]) =>
    [code, ...listNames(decision, ofCode)].join(': '),
  );
  return {
    type,
    facts: [{ subject: ['gate', ...question], state: [type, reasons] }],
    data: {
      ...locate(decision),
      message: [
        headline,
        `Scenarios passed: ${totals.passed} of ${totals.planned}.`,
        ...lines,
      ].join('\n'),
      decision: decision.decision,
      exit_code: exitCode,
      partial,
      totals,
      reason_codes: codes,
      reasons: reasons.slice(0, MAX_LISTED),
    },
  };
}

/** A receiver may ship on `gate.passed`, so a pass of some scenarios has a type of its own. */
function nameVerdict(decision: Decision): [News['type'], string] {
  const what = nameCode(decision);
  if (decision.decision === 'block') {
    const why = decision.exit_code === 2 ? 'the agent failed' : 'the evidence is not enough';
    return ['gate.blocked', `❌ The gate blocked ${what}, because ${why}.`];
  }
  return decision.partial
    ? ['gate.partial', `The gate passed only a part of the suite for ${what}.`]
    : ['gate.passed', `✅ The gate passed ${what}.`];
}

export function tellRemovals(decision: Decision): News | null {
  const removed = decision.reasons
    .filter(({ code }) => code === 'scenario_removed')
    .map(({ agent, scenario_id }) => ({ agent, scenario_id }));
  if (removed.length === 0) return null;
  const where = locate(decision);
  const names = listNames(decision, removed).join('');
  return {
    type: 'retirement.needed',
    facts: removed.map((one) => ({ subject: ['retirement', one, where.branch] })),
    data: {
      ...where,
      message: `An admin must retire what ${nameCode(decision)} takes out of the suite, or it stays blocked: ${names}`,
      scenarios: removed.slice(0, MAX_LISTED),
    },
  };
}

/** A scenario is news once for each baseline, however many commits it stays broken. */
export function tellRegressions(decision: Decision, found: Regression[]): News | null {
  if (found.length === 0) return null;
  const [names = 'the pass rate fell'] = listNames(decision, found);
  return {
    type: 'regression.found',
    facts: found.map(({ baseline_run_id: state, ...what }) => ({
      subject: ['regression', what],
      state,
    })),
    data: {
      ...locate(decision),
      message: `📉 The default branch regressed at ${nameCode(decision)}: ${names}`,
      scenarios: found.slice(0, MAX_LISTED),
    },
  };
}

function locate({ id, url, checkout, subject }: Decision): {
  decision_id: string;
  url: string;
  commit: string | null;
  branch: string | null;
  uncommitted_changes: boolean;
  ci: boolean;
} {
  const { commit, changes } = checkout.commit === null ? (subject.git ?? checkout) : checkout;
  return {
    decision_id: id,
    url,
    commit,
    branch: subject.git?.commit === commit ? subject.git.branch : null,
    uncommitted_changes: changes !== undefined,
    ci: checkout.ci,
  };
}

function nameCode(decision: Decision): string {
  const { commit, branch, uncommitted_changes: isEdited } = locate(decision);
  if (commit === null) return `the ${decision.subject.kind} ${decision.subject.local_id}`;
  const where = branch === null ? '' : ` of ${branch}`;
  return `commit ${commit.slice(0, 12)}${where}${isEdited ? ' with uncommitted changes' : ''}`;
}

/** One text that names the first scenarios, or none if no item is about a scenario. */
function listNames({ agents }: Decision, items: readonly Named[]): string[] {
  const all = items.flatMap(({ agent, scenario_id: id }) => {
    if (id === null) return [];
    return agents.length > 1 && agent !== undefined ? `${agent}/${id}` : id;
  });
  const names = [...new Set(all)];
  if (names.length === 0) return [];
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return [names.slice(0, MAX_NAMED).join(', ') + more];
}
