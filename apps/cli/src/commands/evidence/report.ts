import { setTimeout as sleep } from 'node:timers/promises';
import { Finding, Result, RunDetail } from '#protocol';
import { CliError, EXIT, toCliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { exitCodeOfRun } from '../../output/exit-code.js';
import { runReport } from '../../output/run-report.js';
import { fetchRunGroups, orNoGroups } from '../../server/failure-groups.js';
import { route, Server } from '../../server/server.js';
import { findRun } from '../find-run.js';
import {
  type Analysed,
  analyseGroups,
  type AnalysisOptions,
  exitCodeWith,
} from './analyse-groups.js';

/** Verification usually takes moments, and a report without it has nothing to say. */
const PENDING_WAIT_MS = 10_000;
const POLL_MS = 200;

export interface ReportOptions extends AnalysisOptions {
  revision?: number;
  all?: boolean;
  rca?: boolean;
}

export async function report(
  context: Context,
  id: string | undefined,
  options: ReportOptions,
): Promise<CommandResult> {
  if (!options.rca && (options.budget !== undefined || options.retry)) {
    throw new CliError(
      'usage',
      '--budget and --retry are for --rca.',
      'Add --rca, or leave them out.',
    );
  }
  const server = Server.connect(context);
  const found = await findRun(context, server, id);
  const path = route`/v1/runs/${found.id}`;
  const at = { revision: options.revision ?? found.revision };

  const deadline = Date.now() + PENDING_WAIT_MS;
  let run = await server.get(RunDetail, path, at);
  while (run.verification === 'pending' && Date.now() < deadline) {
    await sleep(POLL_MS);
    run = await server.get(RunDetail, path, at);
  }
  const [results, findings, { failures, rca }] = await Promise.all([
    server.list(Result, `${path}/results`, at),
    server.list(Finding, `${path}/findings`, at),
    findGroups(context, server, run, options),
  ]);
  const link = server.url + route`/runs/${run.id}`;
  context.out.say(
    `${runReport(run, { failures, results, findings }, options.all === true)}\n\n${link}`,
  );
  const exitCode = exitCodeWith(exitCodeOfRun(run), rca);
  return {
    ok: exitCode === EXIT.done,
    exit_code: exitCode,
    run,
    groups: failures.groups,
    rca,
    results,
    findings,
  };
}

/** The report is printed even if the model cannot be asked. */
async function findGroups(
  { out }: Context,
  server: Server,
  run: RunDetail,
  options: ReportOptions,
): Promise<Pick<Analysed, 'failures'> & Partial<Analysed>> {
  try {
    if (options.rca) return await analyseGroups(out, server, run, options);
  } catch (error) {
    const { code, message, remedy } = toCliError(error);
    out.warn({ code, message: `${message} ${remedy}` });
  }
  const failures = await orNoGroups(out, fetchRunGroups(server, run));
  return { failures, rca: options.rca ? { status: 'failed', credits: 0 } : undefined };
}
