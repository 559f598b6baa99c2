import {
  type Analysis,
  AnalysisRequest,
  type FailureGroups,
  formatCredits,
  type Run,
  sumBy,
  toCredits,
  toMicro,
} from '#protocol';
import { EXIT, EXIT_BY_OUTCOME } from '../../cli-error.js';
import type { Output } from '../../output/output.js';
import { count } from '../../output/text.js';
import { fetchRunGroups } from '../../server/failure-groups.js';
import { pollUntil } from '../../server/poll.js';
import { route, type Server } from '../../server/server.js';

export interface AnalysisOptions {
  budget?: number;
  retry?: boolean;
  timeout: number;
}

export interface Analysed {
  failures: FailureGroups;
  rca: {
    /** `done` unless a group is left without an answer. */
    status: Exclude<Analysis['status'], 'unusable'>;
    /** Of the questions that this command asked. */
    credits: number;
  };
}

/** Has the model explain each group that it has not explained yet, and waits for the answers. */
export async function analyseGroups(
  out: Output,
  server: Server,
  run: Run,
  { budget, retry, timeout }: AnalysisOptions,
): Promise<Analysed> {
  const path = route`/v1/runs/${run.id}/analyses`;
  const request = { revision: run.revision, budget, retry };
  const { group_ids: asked } = await server.post(AnalysisRequest, path, request);
  if (asked.length > 0) out.say(`Asking the model about ${count(asked.length, 'group')}…`);

  const failures = await pollUntil(
    () => fetchRunGroups(server, run),
    ({ groups }) => groups.every(({ analysis }) => analysis?.status !== 'pending'),
    Date.now() + timeout * 1000,
  );
  const paid = failures.groups.filter(({ id }) => asked.includes(id));
  const credits = toCredits(sumBy(paid, ({ analysis }) => toMicro(analysis?.credits ?? 0)));
  if (asked.length > 0) out.say(`Cost: ${formatCredits(credits)} credits.\n`);

  for (const status of ['exhausted', 'failed', 'pending'] as const) {
    const stopped = failures.groups.find(({ analysis }) => analysis?.status === status)?.analysis;
    if (!stopped) continue;
    const message =
      stopped.message ?? 'The model is still at work. Run this again for its answers.';
    out.warn({ code: `rca_${status}`, message });
    return { failures, rca: { status, credits } };
  }
  return { failures, rca: { status: 'done', credits } };
}

/** A failed agent outranks whatever stopped the model. */
export function exitCodeWith(ofRun: number, rca: Analysed['rca'] | undefined): number {
  if (!rca || rca.status === 'done' || ofRun === EXIT_BY_OUTCOME.failed) return ofRun;
  return rca.status === 'exhausted' ? EXIT.budgetExhausted : EXIT.couldNotFinish;
}
