import { setTimeout as sleep } from 'node:timers/promises';
import prettyBytes from 'pretty-bytes';
import type { Fields } from '#core';
import { type HookPhase, readHookReply } from '#formats';
import { messageOf } from '#protocol';
import { type HookExit, type HookFault, MAX_OUTPUT_BYTES, runHookProcess } from './hook-process.js';
import type { Target } from './target.js';

const STDERR_KEPT = 2000;

/** One call of a hook. `data` and `raw` are as printed; `error` and `stderr` are masked. */
export interface HookCall {
  phase: HookPhase;
  at: string;
  durationMs: number;
  data: Fields | null;
  raw: string;
  /** Null when it succeeded. */
  error: string | null;
  stderr: string;
  exitCode: number | null;
  fault: HookFault | null;
}

export interface CallOptions {
  variables?: Record<string, string>;
  input?: string;
  /** Shortens the hook's own timeout. */
  withinMs?: number;
  /** For cleaning up, which an interrupt must not prevent. */
  despiteInterrupt?: boolean;
}

export interface HookSetting {
  runId: string;
  /** Private to this process, and removed when it ends. */
  scratch: string;
  signal: AbortSignal;
  onCall: (call: HookCall, scenarioId: string | undefined) => void;
}

/** A profile's hooks, ready to be called for one run. */
export class Hooks {
  constructor(
    readonly target: Target,
    readonly setting: HookSetting,
  ) {}

  /** Null when the profile has no hook for the phase. */
  async call(phase: HookPhase, options: CallOptions = {}): Promise<HookCall | null> {
    const hook = this.target.hooks[phase];
    if (!hook) return null;
    const signal = options.despiteInterrupt ? undefined : this.setting.signal;
    const timeoutMs = Math.min(hook.timeoutSeconds * 1000, options.withinMs ?? Infinity);
    if (hook.delaySeconds > 0) {
      // An abort ends the wait early, and is seen just below.
      await sleep(hook.delaySeconds * 1000, undefined, { signal }).catch(() => undefined);
    }

    const at = new Date().toISOString();
    const notStarted = { code: null, fault: null, stdout: '', stderr: '', durationMs: 0 };
    const exit: HookExit = signal?.aborted
      ? { ...notStarted, fault: 'interrupted' }
      : await runHookProcess({
          script: hook.file,
          argument: phase,
          cwd: this.target.suite.workspace.root,
          env: { ...this.variablesOf(phase), ...options.variables },
          input: options.input ?? '',
          timeoutMs,
          signal,
        }).catch((error: unknown) => ({ ...notStarted, stderr: messageOf(error) }));
    const call = { phase, at, ...this.interpret(phase, exit, timeoutMs) };
    this.setting.onCall(call, options.variables?.ROOK_SCENARIO_ID);
    return call;
  }

  private variablesOf(phase: HookPhase): Record<string, string> {
    const { suite, variables } = this.target;
    return {
      ...variables,
      ROOK_HOOK: phase,
      ROOK_WORKSPACE: suite.workspace.root,
      ROOK_PROJECT: suite.project.id,
      ROOK_AGENT: suite.agent.id,
      ROOK_RUN_ID: this.setting.runId,
      ROOK_RUN_STATE_DIR: this.setting.scratch,
      // A scenario's hooks get a folder of their own instead.
      ROOK_STATE_DIR: this.setting.scratch,
    };
  }

  private interpret(
    phase: HookPhase,
    exit: HookExit,
    timeoutMs: number,
  ): Omit<HookCall, 'phase' | 'at'> {
    const { fault, durationMs } = exit;
    // Masked before it is cut, and dropped if a flood cut it: half a secret would not be found.
    const said = fault === 'hook_flood' ? '' : this.target.masker.text(exit.stderr).trim();
    const common = { fault, durationMs, exitCode: exit.code, stderr: said.slice(-STDERR_KEPT) };
    const failure = describeFailure(exit, timeoutMs, gistOf(said));
    const reply = readHookReply(phase, fault === 'hook_flood' ? '' : exit.stdout);
    const why = failure ?? (reply.ok ? null : reply.error);
    // A hook that failed may still have reported a banned call or a compromise.
    const isKept = why === null || phase === 'execute' || phase === 'collect';
    return {
      ...common,
      data: isKept ? (reply.data ?? null) : null,
      raw: isKept ? (reply.raw ?? '') : '',
      error: why === null ? null : `The ${phase} hook failed. ${why}`.trim(),
    };
  }
}

function describeFailure(
  { fault, code }: HookExit,
  timeoutMs: number,
  gist: string,
): string | null {
  switch (fault) {
    case 'hook_timeout':
      return `It did not end within ${Math.round(timeoutMs / 100) / 10} s.`;
    case 'hook_flood':
      return `It printed more than ${prettyBytes(MAX_OUTPUT_BYTES, { binary: true })}.`;
    case 'hook_left_children':
      return 'It left processes running.';
    case 'interrupted':
      return 'It was interrupted.';
    case null:
      if (code === 0) return null;
      return `${code === null ? 'It did not exit by itself' : `It exited with ${code}`}. ${gist}`;
  }
}

/** Node prints an uncaught error between a line of source and its own version. */
function gistOf(stderr: string): string {
  const lines = stderr.split('\n');
  return (lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1) ?? '').slice(0, 300);
}
