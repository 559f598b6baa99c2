import { describeSettler, isDecided, noteResult, percent } from '#core';
import {
  type AgreementFigures,
  Disagreement,
  JudgeAgreement,
  type JudgedCriterion,
  JudgementDetail,
  type NewReview,
  ResultDetail,
  Review,
} from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { clip, colors, plain, showOutcome, state, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { findRun } from '../find-run.js';
import { nameTrial } from './judge-report.js';
import { recallGrounds, rememberGrounds } from './shown-grounds.js';

export async function listQueue(
  context: Context,
  options: { all?: boolean },
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const disagreements = await project.server.list(Disagreement, project.path('/review-queue'), {
    state: options.all ? 'all' : 'open',
    agent: context.options.entity,
  });
  const rows = disagreements.map((one) => ({
    Run: plain(one.run.local_id),
    Agent: plain(one.run.agent),
    Scenario: nameTrial(one),
    Uploaded: state(one.uploaded_outcome),
    Hosted: state(one.outcome),
    Review: one.review ? state(one.settled_outcome) : '',
    Title: clip(one.title ?? '', 60),
  }));
  context.out.list(rows, 'No disagreement waits for a review.');
  return { ok: true, disagreements };
}

export async function showJudgement(
  context: Context,
  id: string,
  scenario: string,
  options: { trial?: number },
): Promise<CommandResult> {
  const server = Server.connect(context);
  const run = await findRun(context, server, id);
  const resultPath = route`/runs/${run.id}/results/${scenario}`;
  const path = route`/v1/runs/${run.id}/judgements/${scenario}`;
  const { revision } = run;
  const judgement = await server.get(JudgementDetail, path, { revision, trial: options.trial });
  const { trial } = judgement;
  const result = await server.get(ResultDetail, `/v1${resultPath}`, { revision, trial });
  const lines = [
    colors.bold(`${nameTrial(judgement)} ${plain(judgement.title ?? '')}`),
    ...describeOutcome(result),
    `\nUploaded: ${state(judgement.uploaded_outcome)}`,
    ...result.criteria.map(
      (one) => `  ${plain(one.id ?? '')} ${state(one.status)}  ${clip(one.evidence ?? '', 300)}`,
    ),
    `\nHosted: ${state(judgement.outcome)}`,
    ...judgement.criteria.flatMap(describeCriterion),
    ...(judgement.review ? [`\n${describeReview(judgement.review)}`] : []),
    `\n${server.url}${resultPath}${judgement.trial_count > 1 ? `?trial=${trial}` : ''}`,
  ];
  context.out.say(lines.join('\n'));
  await rememberGrounds(context, `${path}/${trial}`, judgement.grounds);
  return { ok: true, judgement, result };
}

export async function review(
  context: Context,
  id: string,
  scenario: string,
  given: NewReview,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const run = await findRun(context, server, id);
  const path = route`/v1/runs/${run.id}/judgements/${scenario}`;
  const { revision } = run;
  const judgement = await server.get(JudgementDetail, path, { revision, trial: given.trial });
  // The worst trial can change between reading and reviewing, so it is no safe default.
  if (given.trial === undefined && judgement.trial_count > 1) {
    const message = `${scenario} has ${judgement.trial_count} trials in this run.`;
    throw new CliError('usage', message, 'Name the one that you reviewed with --trial.');
  }
  const grounds = (await recallGrounds(context, `${path}/${judgement.trial}`)) ?? judgement.grounds;
  const recorded = await server.post(Review, `${path}/reviews`, { ...given, revision, grounds });
  const failed = judgement.criteria.filter(({ status }) => status === 'failed');
  context.out.say([...failed.flatMap(describeCriterion), describeReview(recorded)].join('\n'));
  if (recorded.outcome === 'passed' && recorded.hosted_outcome === 'failed') {
    explainOverrule(context, judgement);
  }
  return { ok: true, review: recorded };
}

/** Says so when overruling a failure does not make the result pass. */
function explainOverrule({ out }: Context, judgement: JudgementDetail): void {
  const open = judgement.criteria.filter(({ status }) => !isDecided(status)).map(({ id }) => id);
  if (judgement.uploaded_outcome !== 'passed') {
    const message =
      'No judge passed this result, so the review counts for agreement but not at the gate.';
    out.notice('review_settles_nothing', message);
  } else if (open.length > 0) {
    const message = `The review does not cover ${open.join(', ')}. The result is Unable to Verify at the gate until the hosted judge decides the rest.`;
    out.notice('review_leaves_open', message);
  }
}

export async function listReviews(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const reviews = await project.server.list(Review, project.path('/reviews'));
  const rows = reviews.map((one) => ({
    Run: one.run_id,
    Scenario: plain(one.scenario_id),
    Trial: one.trial,
    Decision: one.decision,
    Outcome: state(one.outcome),
    Reviewed: `${one.created_at} by ${plain(one.reviewer.name)}`,
    Reason: clip(one.reason, 60),
  }));
  context.out.list(rows, 'There is no review.');
  return { ok: true, reviews };
}

export async function showAgreement(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const agreement = await project.server.get(JudgeAgreement, project.path('/judging/agreement'));
  const rows = [
    ...agreement.by_judge.map((one) => toAgreementRow(plain(one.model ?? 'Checks'), one)),
    toAgreementRow('All', agreement),
  ];
  const head = ['Judge', 'Reviewed', 'Agreement', '95% interval', 'False passes', 'False failures'];
  context.out.say(agreement.reviewed > 0 ? table(head, rows) : 'There is no review to measure by.');
  return { ok: true, agreement };
}

function toAgreementRow(judge: string, figures: AgreementFigures): (string | number)[] {
  const { reviewed, rate, interval, false_passes: passes, false_failures: failures } = figures;
  return [
    judge,
    reviewed,
    percent(rate),
    interval?.map(percent).join(' to ') ?? '',
    passes,
    failures,
  ];
}

function describeOutcome(result: ResultDetail): string[] {
  const notes = noteResult({ ...result, settled_by: undefined });
  const trials = result.all_trials.map((one) => `${one.trial} ${showOutcome(one)}`);
  return [
    [`Outcome: ${showOutcome(result)}`, describeSettler(result.settled_by), ...notes].join(', '),
    ...(trials.length > 1 ? [`Trials: ${trials.join(', ')}. --trial shows another.`] : []),
  ];
}

function describeCriterion(criterion: JudgedCriterion): string[] {
  const { id, status, reason, statement, explanation, citations, model, check } = criterion;
  return [
    `  ${id} ${state(status)}${reason ? ` (${reason})` : ''}  ${clip(statement, 300)}`,
    `    ${colors.dim(plain(model ?? check))} ${clip(explanation, 600)}`,
    ...citations.map(
      ({ file, start, quote }) =>
        `    ${colors.dim(plain(`${file}, byte ${start}:`))} ${clip(quote, 300)}`,
    ),
  ];
}

function describeReview({ reviewer, decision, outcome, reason }: Review): string {
  const verb = decision === 'confirm' ? 'confirmed' : 'overruled';
  return `${plain(reviewer.name)} ${verb} the hosted judge, so it is ${state(outcome)}: ${plain(reason)}`;
}
