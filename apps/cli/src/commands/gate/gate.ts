import {
  Decision,
  GateReadiness,
  type GateRequest,
  Project,
  type Run,
  type TestedCode,
} from '#protocol';
import { CliError, toCliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { fetchDecisionGroups, NO_GROUPS, orNoGroups } from '../../server/failure-groups.js';
import { pollUntil } from '../../server/poll.js';
import { route, type Server } from '../../server/server.js';
import { Workspace } from '../../workspace/workspace.js';
import { connectWithin, type PrepareOptions, prepareRun } from '../prepare-run.js';
import { readCheckout } from './checkout.js';
import { commentOn, type CommentOptions } from './comment.js';
import { askReadiness, prepareCommit } from './commit-request.js';
import { describeDecision } from './describe-decision.js';
import { clearReports, type ReportFiles, writeAttestation, writeReports } from './report-files.js';
import { readSettingFlags } from './setting-flags.js';
import { describeSuites } from './suite-request.js';

export interface GateOptions extends PrepareOptions, ReportFiles, CommentOptions {
  expect?: string[];
}

export interface RunGateOptions extends GateOptions {
  /** For a run that has just ended, whose own hooks may have written to the checkout. */
  tested?: TestedCode | null;
}

/** `rookery gate`: whatever stops it is a block, in the result and in the report files. */
export async function gate(context: Context, options: GateOptions): Promise<CommandResult> {
  try {
    await clearReports(context, options);
    if (options.receipt !== undefined) {
      return await gateReceipt(context, options.receipt, options);
    }
    const server = connectWithin(context, options);
    if (options.run === undefined) return await gateCommit(context, server, options);

    const deadline = Date.now() + options.timeout * 1000;
    const run = await prepareRun(context, server, options.run, options);
    assertIsAskedFor(run, context, options);
    const timeout = Math.max(0, (deadline - Date.now()) / 1000);
    return await gateHostedRun(context, server, run, { ...options, timeout });
  } catch (error) {
    return reportFailure(context, error, options);
  }
}

async function gateCommit(
  context: Context,
  server: Server,
  options: GateOptions,
): Promise<CommandResult> {
  const { project, question } = await prepareCommit(context, server, options);
  await waitUntilReady(() => askReadiness(project, question), options);
  return askGate(context, server, project.path('/decisions'), question, options);
}

export async function gateHostedRun(
  context: Context,
  server: Server,
  run: Run,
  options: RunGateOptions,
): Promise<CommandResult> {
  const question = await prepareQuestion(context, server, run, options);
  return askGate(context, server, route`/v1/runs/${run.id}/decisions`, question, options);
}

/** Waits until the gate can answer about this run, and says what to ask it. */
export async function prepareQuestion(
  context: Context,
  server: Server,
  run: Run,
  { tested, ...options }: RunGateOptions,
): Promise<Omit<GateRequest, 'tighten'>> {
  const { id, revision } = run;
  await waitUntilReady(
    () => server.get(GateReadiness, route`/v1/runs/${id}/readiness`, { revision }),
    options,
  );
  const project = await server.get(Project, route`/v1/projects/${run.project_id}`);
  const workspace = Workspace.find(context);
  const choice = workspace?.chooseProject();
  const isHere = workspace && choice?.ok && choice.project.id === project.local_id;
  const local = isHere ? { workspace, project: choice.project } : null;
  const asked = describeSuites(context, local, project, { agents: [run.agent], filter: options });
  // A folder that holds only runs says nothing of the suite.
  const suites = asked.suites.filter((one) => one.runnable.length + one.inherited.length > 0);

  const folders = workspace ? [workspace.resolve(run.path)] : [];
  const found = readCheckout(workspace?.root ?? context.cwd, folders, context.env);
  const checkout = tested?.commit === found.commit ? { ...found, changes: tested.changes } : found;
  return { ...asked, suites, revision, checkout };
}

function assertIsAskedFor(run: Run, context: Context, { profile }: GateOptions): void {
  const isOtherAgent = context.options.entities?.some((agent) => agent !== run.agent) ?? false;
  if (!isOtherAgent && (profile === undefined || profile === run.profile_id)) return;
  const message = `The run ${run.local_id} is of the agent ${run.agent} and the profile ${run.profile_id}.`;
  throw new CliError('usage', message, 'Leave out the run, or --entity and --profile.');
}

async function gateReceipt(
  context: Context,
  name: string,
  options: GateOptions,
): Promise<CommandResult> {
  const [{ resolveHostedReceipt }, { findReceiptFile }] = await Promise.all([
    import('../twin/hosted-receipt.js'),
    import('../../workspace/receipt-files.js'),
  ]);
  const { project, receipt } = await resolveHostedReceipt(context, name, {
    allowSecret: [],
    ...options,
  });
  const file = findReceiptFile(context.cwd, name) ?? findReceiptFile(context.cwd, receipt.local_id);
  const checkout = readCheckout(context.cwd, file === null ? [] : [file], context.env);
  const path = route`/v1/receipts/${receipt.id}/decisions`;
  return askGate(context, project.server, path, { checkout }, options);
}

/** The gate also answers to other versions of the runs, and to a second opinion that is under way. */
async function waitUntilReady(
  ask: () => Promise<GateReadiness>,
  { timeout }: GateOptions,
): Promise<void> {
  const deadline = Date.now() + timeout * 1000;
  await pollUntil(ask, ({ verifying, judging }) => !verifying && !judging, deadline);
}

async function askGate(
  context: Context,
  server: Server,
  path: string,
  question: object,
  options: GateOptions,
): Promise<CommandResult> {
  const tighten = { ...readSettingFlags(options), required_scenarios: options.expect };
  const decision = await server.post(Decision, path, { ...question, tighten });
  await writeAttestation(context, server, decision.id, options.attestation);
  const ok = decision.decision === 'pass';
  const failures = ok
    ? NO_GROUPS
    : await orNoGroups(context.out, fetchDecisionGroups(server, decision.id));
  await writeReports(context, { ...decision, failures }, options);
  context.out.say(describeDecision(decision, failures));
  const comment = await commentOn(context, server, { ...decision, failures }, options);
  return { ok, ...decision, groups: failures.groups, comment };
}

async function reportFailure(
  context: Context,
  error: unknown,
  options: GateOptions,
): Promise<CommandResult> {
  const { code, message, remedy, exitCode } = toCliError(error);
  const reasons = [{ code, message: `${message} ${remedy}`, scenario_id: null, url: null }];
  context.out.complain('BLOCK', `${code}: ${message} ${remedy}`);
  try {
    await clearReports(context, options);
    await writeReports(context, { reasons }, options);
  } catch (unwritten) {
    context.out.warn({ code: 'report_not_written', message: toCliError(unwritten).message });
  }
  return {
    ok: false,
    exit_code: exitCode,
    decision: 'block',
    reasons,
    code,
    error: message,
    remedy,
    comment: await commentOn(context, null, { reasons }, options),
  };
}
