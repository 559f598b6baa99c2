import { setTimeout as sleep } from 'node:timers/promises';
import { AuthoringJob, JudgeModelInUse, type NewAuthoringJob } from '#protocol';
import { CliError, EXIT, toCliError } from '../cli-error.js';
import type { Context } from '../context.js';
import { HostedProject } from '../server/hosted-project.js';
import { route, Server } from '../server/server.js';

const FIRST_POLL_MS = 40;
const SLOWEST_POLL_MS = 1000;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export const HOW_TO_GET_A_MODEL =
  'That needs a model on your server, which `rookery judge-model set` chooses.';

export interface ModelOptions {
  budget?: number;
  force?: boolean;
  instruction?: string;
  /** Seconds to wait while nothing moves. */
  timeout: number;
}

export interface Asked extends Pick<AuthoringJob, 'answers' | 'credits'> {
  /** Why there are fewer answers than questions, or none of use. */
  stop: CliError | null;
}

/** The org's model, reached through the server. */
export class Author {
  private constructor(
    private readonly context: Context,
    private readonly server: Server,
    readonly maxInputBytes: number,
  ) {}

  /** Null for someone who has no server, and for a server that has no model. */
  static async find(context: Context): Promise<Author | null> {
    let server: Server;
    try {
      server = Server.connect(context);
    } catch (error) {
      const namesServer = Boolean(context.env.ROOKERY_URL) || Boolean(context.env.ROOKERY_TOKEN);
      if (namesServer || toCliError(error).exitCode !== EXIT.signInNeeded) throw error;
      return null;
    }
    const { model } = await server.get(JudgeModelInUse, '/v1/judge-model');
    return model && new Author(context, server, model.max_input_bytes);
  }

  async ask(
    local: { id: string; name: string },
    { purpose, ...request }: NewAuthoringJob,
    { budget, force, instruction, timeout }: ModelOptions,
  ): Promise<Asked> {
    const { server } = this;
    const project =
      (await HostedProject.find(server, local.id)) ?? (await HostedProject.create(server, local));
    const body = { ...request, budget, instruction, retry: force };
    const { id } = await server.post(AuthoringJob, project.path(`/${purpose}-jobs`), body);

    const interrupt = new AbortController();
    const onSignal = (): void => interrupt.abort();
    for (const name of SIGNALS) process.once(name, onSignal);
    try {
      const job = await this.follow(id, timeout, interrupt.signal);
      return { answers: job.answers, credits: job.credits, stop: stopOf(job) };
    } finally {
      for (const name of SIGNALS) process.off(name, onSignal);
    }
  }

  /** A job that nobody waits for is cancelled, so that it stops spending. */
  private async follow(id: string, timeout: number, signal: AbortSignal): Promise<AuthoringJob> {
    const { server, context } = this;
    const path = route`/v1/authoring-jobs/${id}`;
    let moved = { done: -1, at: Date.now() };
    for (let delay = FIRST_POLL_MS; ; delay = Math.min(delay * 1.2, SLOWEST_POLL_MS)) {
      const isStalled = Date.now() - moved.at > timeout * 1000;
      const job = await (signal.aborted || isStalled
        ? server.post(AuthoringJob, `${path}/cancel`)
        : server.get(AuthoringJob, path));
      if (job.status !== 'running') return job;
      if (isStalled) {
        const message = `The model's work has not moved for ${timeout} seconds, and was cancelled.`;
        throw new CliError('authoring_stalled', message, 'Check that a worker is running.');
      }
      const { questions, credits } = job;
      if (questions.done !== moved.done) {
        moved = { done: questions.done, at: Date.now() };
        context.out.event('authoring_progress', { job: id, questions, credits });
        context.out.say(`Asking the model: ${questions.done} of ${questions.total} answered.`);
      }
      await sleep(delay);
    }
  }
}

function stopOf({ status, stop_message: message, answers }: AuthoringJob): CliError | null {
  if (status === 'done') {
    if (answers.some(({ items }) => items !== null)) return null;
    const why = answers[0]?.problem ?? 'The model gave no answer.';
    return new CliError('model_unusable', why, '--force asks again. Another model may do better.');
  }
  const why = message ?? `The job ended as ${status}.`;
  const again = 'Run this again: nothing is paid for twice.';
  return status === 'exhausted'
    ? new CliError(
        'budget_exhausted',
        why,
        `Raise the budget or add credits. ${again}`,
        EXIT.budgetExhausted,
      )
    : new CliError('authoring_stopped', why, again);
}
