import { describeTrial, explainJudged, outcomeOfRun } from '#core';
import {
  formatCredits,
  type JudgeEstimate,
  type Judgement,
  type JudgementWithCriteria,
} from '#protocol';
import { EXIT, EXIT_BY_OUTCOME } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { colors, count, plain, state, table } from '../../output/text.js';
import type { Server } from '../../server/server.js';
import type { JudgedRun } from './follow-job.js';

const MAX_ROWS = 50;
const PAID_DOUBTS = /^(reply_|quote_not_found|undecidable)/;

export function describeEstimate(estimate: JudgeEstimate): string {
  const { scenarios, model_calls: calls, model, credits, max_credits: most } = estimate;
  if (scenarios === 0) return 'Nothing is left to judge.';
  const start = `${count(scenarios, 'scenario')} to judge`;
  if (calls === 0) return `${start}, by checks alone: free.`;
  if (model === null) {
    return `${start}, with ${count(calls, 'question')} for a model, and none is configured.`;
  }
  const cost = `about ${roughly(credits)} credits, at most ${roughly(most)}`;
  return `${start}, with ${count(calls, 'question')} for ${plain(model)}: ${cost}.`;
}

/** Prints the hosted outcomes, which alone decide the exit code. */
export function reportJudging({ out }: Context, server: Server, judged: JudgedRun): CommandResult {
  const { job, summary, judgements } = judged;
  const { totals, compromised } = summary;
  const notable = judgements.filter((one) => one.outcome !== 'passed' || one.disagrees);
  if (notable.length > 0) {
    out.say(
      `\n${table(['Scenario', 'Hosted', 'Uploaded', 'Why'], notable.slice(0, MAX_ROWS).map(toRow))}`,
    );
  }
  if (notable.length > MAX_ROWS) out.say(`… and ${notable.length - MAX_ROWS} more.`);
  if (job.stop_message !== null) {
    out.warn({ code: `judge_${job.status}`, message: job.stop_message });
  }
  out.say(
    ['', describeTotals(judged), ...adviceFor(judged), `${server.url}/runs/${job.run_id}`].join(
      '\n',
    ),
  );

  const exitCode = exitCodeOf(judged);
  return {
    ok: exitCode === EXIT.done,
    exit_code: exitCode,
    totals,
    compromised,
    credits: job.credits,
    disagreements: judgements.filter((one) => one.disagrees).map(toDisagreement),
    job,
    judgements,
  };
}

export function exitCodeOf({ job, summary: { totals } }: JudgedRun): number {
  const outcome = outcomeOfRun(totals, job.status === 'done');
  const isOutOfCredits = outcome === 'undecided' && job.status === 'exhausted';
  return isOutOfCredits ? EXIT.budgetExhausted : EXIT_BY_OUTCOME[outcome];
}

/** With its trial, where the scenario has several. */
export function nameTrial({ scenario_id: id, trial, trial_count: all }: Judgement): string {
  return [plain(id), describeTrial(trial, all)].filter(Boolean).join(', ');
}

function toDisagreement(judgement: Judgement): object {
  const { scenario_id, trial, title, outcome, uploaded_outcome, review } = judgement;
  return { scenario_id, trial, title, outcome, uploaded_outcome, review };
}

function toRow(judgement: JudgementWithCriteria): string[] {
  const { outcome, criteria, compromised, disagrees } = judgement;
  const cause =
    outcome === 'passed' ? undefined : criteria.find(({ status }) => status === outcome);
  const why = cause?.reason
    ? `${cause.id} ${cause.reason}: ${cause.explanation}`
    : (explainJudged(cause ?? null).detail ?? '');
  return [
    nameTrial(judgement),
    state(outcome) + (compromised ? colors.red(', compromised') : ''),
    state(judgement.uploaded_outcome) + (disagrees ? ' (disagrees)' : ''),
    outcome === 'unjudged' ? '' : plain(why),
  ];
}

function describeTotals({ job, summary: { totals } }: JudgedRun): string {
  const parts = [
    `${totals.passed} passed`,
    `${totals.failed} failed`,
    `${totals.unverifiable} unable to verify`,
    ...(totals.unjudged > 0 ? [`${totals.unjudged} unjudged`] : []),
    ...(totals.not_run > 0 ? [`${totals.not_run} not run`] : []),
  ];
  const cached = job.cache_hits > 0 ? `, ${job.cache_hits} answered from the cache` : '';
  return `${parts.join(', ')}. Cost: ${formatCredits(job.credits)} credits${cached}.`;
}

function adviceFor({ summary, judgements }: JudgedRun): string[] {
  const reasons = [...new Set(judgements.flatMap((one) => one.reasons))];
  const advice: [boolean, string][] = [
    [
      summary.unreviewed > 0,
      `${count(summary.unreviewed, 'disagreement')} to review: \`rookery review list\`.`,
    ],
    [summary.totals.unjudged > 0, 'Judge the run again to go on; nothing is paid for twice.'],
    [reasons.includes('no_model'), 'An admin can add a model with `rookery judge-model set`.'],
    [
      reasons.some((reason) => PAID_DOUBTS.test(reason)),
      '`--retry` asks the model again where it gave no sound answer.',
    ],
  ];
  return advice.flatMap(([applies, text]) => (applies ? text : []));
}

function roughly(credits: number): string {
  return formatCredits(Math.ceil(credits * 100) / 100);
}
