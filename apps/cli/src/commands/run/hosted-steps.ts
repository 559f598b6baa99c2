import { needsModel, trialFolder } from '#formats';
import { Me, NeededTrials, type Run, toCredits, toMicro } from '#protocol';
import { CliError, EXIT } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { exitCodeOfRun } from '../../output/exit-code.js';
import { colors } from '../../output/text.js';
import type { Judged } from '../../runner/finish-run.js';
import type { RunPlan } from '../../runner/run-folder.js';
import { requireAccess } from '../../runner/server-access.js';
import { untilInterrupted } from '../../runner/session.js';
import { isTransient } from '../../server/http-client.js';
import { route, type Server } from '../../server/server.js';
import { gateHostedRun, prepareQuestion, type RunGateOptions } from '../gate/gate.js';
import type { ReportFiles } from '../gate/report-files.js';
import { judgeHostedRun } from '../judge/judge.js';
import { connectWithin, type PrepareOptions, prepareRun } from '../prepare-run.js';

export interface HostedOptions extends PrepareOptions, ReportFiles {
  budget?: number;
  verbose?: boolean;
}

/** On Ctrl-C the job is cancelled, so that it stops spending. That takes a request. */
const CANCEL_GRACE_MS = 3000;

const STOPPED_JOBS = {
  exhausted: {
    code: 'budget_exhausted',
    remedy: 'Raise the budget or add credits. `rookery run --resume` pays for nothing twice.',
    exitCode: EXIT.budgetExhausted,
  },
  other: {
    code: 'judging_stopped',
    remedy: '`rookery run --resume` has the finished scenarios judged again.',
    exitCode: EXIT.couldNotFinish,
  },
};

/** What a run that is not a test asks of the server. */
export class HostedSteps {
  /** In micro-credits, over all rounds. */
  private spent = 0;

  private constructor(
    private readonly context: Context,
    private readonly server: Server,
    private readonly options: HostedOptions & { checksOnly: boolean },
    private readonly plan: RunPlan,
  ) {}

  /** A bad sign-in or a missing permission stops the run before it costs anything. A server that is away may be back. */
  static async connect(
    context: Context,
    plan: RunPlan,
    options: HostedOptions,
  ): Promise<HostedSteps> {
    const server = connectWithin(context, options);
    let checksOnly = !plan.selection.included.some(needsModel);
    try {
      const me = await server.call(Me, { method: 'GET', path: '/v1/me', retries: 0 });
      await requireAccess(server, me, plan);
      checksOnly = !me.scopes.includes('judge:run');
    } catch (error) {
      if (!isTransient(error)) throw error;
      context.out.warn({
        code: error.code,
        message: `${error.message} The scenarios run all the same.`,
      });
    }
    const entity = plan.target.suite.agent.id;
    return new HostedSteps(
      { ...context, options: { ...context.options, entity } },
      server,
      { ...options, checksOnly },
      plan,
    );
  }

  /** Syncs the evidence and has it judged. `stop` says why judging did not reach its end. */
  async judge(runId: string, signal: AbortSignal): Promise<Judged & { stop: CliError | null }> {
    const { context, server } = this;
    const { budget } = this.options;
    const left =
      budget === undefined ? undefined : toCredits(Math.max(0, toMicro(budget) - this.spent));
    const options = { ...this.options, budget: left };
    const run = await untilInterrupted(signal, () => this.sync(runId));
    const { job, judgements } = await untilInterrupted(
      signal,
      () => judgeHostedRun(context, server, run, { ...options, signal }),
      CANCEL_GRACE_MS,
    );
    this.spent += toMicro(job.credits);
    if (options.verbose) {
      const { credits, cache_hits: cached, questions } = job;
      context.out.event('cost', { credits, model_criteria: questions.done, cache_hits: cached });
      context.out.say(colors.dim(`  judging cost ${credits} credits`));
    }
    const { code, remedy, exitCode } =
      STOPPED_JOBS[job.status === 'exhausted' ? 'exhausted' : 'other'];
    const message = job.stop_message ?? `Judging ended as ${job.status}.`;
    return {
      criteria: new Map(
        judgements.map((one) => [trialFolder(one.scenario_id, one.trial), one.criteria]),
      ),
      credits: toCredits(this.spent),
      stop: job.status === 'done' ? null : new CliError(code, message, remedy, exitCode),
    };
  }

  /** Syncs the run with its verdicts, and asks the gate unless it is a shard. */
  async gate(runId: string): Promise<CommandResult> {
    const run = await this.sync(runId);
    this.context.out.say();
    const { shard } = this.plan;
    if (shard !== null) {
      const message = `The shard ${shard} is stored. \`rookery gate\` decides once all have run.`;
      this.context.out.notice('shard_stored', message);
      const exitCode = exitCodeOfRun(run);
      return { ok: exitCode === EXIT.done, exit_code: exitCode, run };
    }
    const { ok, exit_code, decision, reasons, partial, statistics } = await gateHostedRun(
      this.context,
      this.server,
      run,
      this.gateOptions(),
    );
    return { ok, exit_code, decision, reasons, partial, statistics, run };
  }

  /** A shard knows only its part of the suite, so it is never asked for more. */
  async neededTrials(runId: string): Promise<NeededTrials> {
    const { context, server, plan } = this;
    if (plan.shard !== null) return { summary: null, items: [] };
    const run = await this.sync(runId);
    const body = await prepareQuestion(context, server, run, this.gateOptions());
    const path = route`/v1/runs/${run.id}/needed-trials`;
    return server.call(NeededTrials, { method: 'POST', path, body });
  }

  /** The run's own scenarios are the scope, so its filters are not passed on. */
  private gateOptions(): RunGateOptions {
    const { tested } = this.plan;
    return { ...this.options, only: [], class: [], category: [], tag: [], tested };
  }

  private async sync(runId: string): Promise<Run> {
    const run = await prepareRun(this.context, this.server, runId, this.options);
    if (run.verification !== 'pending') return run;
    const message = `The run is stored, but was not verified within ${this.options.timeout} s.`;
    throw new CliError('verification_timeout', message, 'Check that a worker is running.');
  }
}
