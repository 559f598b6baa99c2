import { setTimeout as sleep } from 'node:timers/promises';
import { Finding, Result, RunDetail } from '#protocol';
import { EXIT } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { exitCodeOfRun } from '../../output/exit-code.js';
import { runReport } from '../../output/run-report.js';
import { fetchRunGroups, orNoGroups } from '../../server/failure-groups.js';
import { route, Server } from '../../server/server.js';
import { findRun } from '../find-run.js';

/** Verification usually takes moments, and a report without it has nothing to say. */
const PENDING_WAIT_MS = 10_000;
const POLL_MS = 200;

export async function report(
  context: Context,
  id: string | undefined,
  options: { revision?: number; all?: boolean },
): Promise<CommandResult> {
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
  const [results, findings, failures] = await Promise.all([
    server.list(Result, `${path}/results`, at),
    server.list(Finding, `${path}/findings`, at),
    orNoGroups(context.out, fetchRunGroups(server, run)),
  ]);
  const link = server.url + route`/runs/${run.id}`;
  context.out.say(
    `${runReport(run, { failures, results, findings }, options.all === true)}\n\n${link}`,
  );
  const exitCode = exitCodeOfRun(run);
  return {
    ok: exitCode === EXIT.done,
    exit_code: exitCode,
    run,
    groups: failures.groups,
    results,
    findings,
  };
}
