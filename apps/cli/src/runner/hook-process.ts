import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIB } from '#protocol';

export const MAX_OUTPUT_BYTES = 4 * MIB;

/** How long a hook's processes get to end by themselves, before they are killed. */
const GRACE_MS = 1000;
const POLL_MS = 20;
const HAS_GROUPS = process.platform !== 'win32';

/** Why a hook had to be ended. */
export type HookFault = 'hook_timeout' | 'hook_flood' | 'hook_left_children' | 'interrupted';

export interface HookCommand {
  script: string;
  argument: string;
  cwd: string;
  env: Record<string, string>;
  input: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface HookExit {
  /** Null when a signal ended it. */
  code: number | null;
  fault: HookFault | null;
  stdout: string;
  stderr: string;
  durationMs: number;
}

const running = new Set<ChildProcessWithoutNullStreams>();

/** For an exit that cannot wait for the hooks to end. */
export function killRunningHooks(): void {
  for (const child of running) signalGroup(child, 'SIGKILL');
}

/** Runs a script in a process group of its own, of which nothing is left when this returns. */
export async function runHookProcess(command: HookCommand): Promise<HookExit> {
  const { script, argument, cwd, env, signal } = command;
  const started = performance.now();
  const child = spawn(process.execPath, [script, argument], {
    cwd,
    env,
    detached: HAS_GROUPS,
  });
  const exited = new Promise<number | null>((resolve, reject) => {
    child.once('exit', resolve).once('error', reject);
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  running.add(child);

  const watch = new Watch(child);
  const [stdout, stderr] = [watch.capture('stdout'), watch.capture('stderr')];
  const timer = setTimeout(() => watch.end('hook_timeout'), command.timeoutMs);
  const onAbort = (): void => watch.end('interrupted');
  signal?.addEventListener('abort', onAbort);
  // A hook need not read its input.
  child.stdin.on('error', () => undefined).end(command.input);

  try {
    const code = await exited;
    const durationMs = Math.round(performance.now() - started);
    clearTimeout(timer);
    if (!(await hasSettled(child, closed))) watch.end('hook_left_children');
    return { code, durationMs, fault: watch.fault, stdout: stdout(), stderr: stderr() };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
    watch.release();
    running.delete(child);
  }
}

/** Ends a hook for the first fault that it shows. */
class Watch {
  fault: HookFault | null = null;
  private killer: NodeJS.Timeout | undefined;

  constructor(private readonly child: ChildProcessWithoutNullStreams) {}

  capture(name: 'stdout' | 'stderr'): () => string {
    const chunks: Buffer[] = [];
    let size = 0;
    this.child[name].on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_OUTPUT_BYTES) return void chunks.push(chunk);
      this.end('hook_flood');
      this.child[name].destroy();
    });
    return () => new TextDecoder().decode(Buffer.concat(chunks));
  }

  end(fault: HookFault): void {
    if (this.fault !== null) return;
    this.fault = fault;
    signalGroup(this.child, 'SIGTERM');
    this.killer = setTimeout(() => signalGroup(this.child, 'SIGKILL'), GRACE_MS);
  }

  release(): void {
    clearTimeout(this.killer);
    if (this.fault !== null) signalGroup(this.child, 'SIGKILL');
    for (const stream of this.child.stdio) stream?.destroy();
  }
}

/** After the hook's exit: whether its output ends, and all that it started is gone. */
async function hasSettled(
  child: ChildProcessWithoutNullStreams,
  closed: Promise<unknown>,
): Promise<boolean> {
  // Counting turns, not the clock, lets a busy machine read what is already in the pipes.
  for (let waited = 0; waited < GRACE_MS; waited += POLL_MS) {
    const isSilent = [child.stdout, child.stderr].every(({ readable }) => !readable);
    if (isSilent && !signalGroup(child, 0)) return true;
    // The end of the output often comes just after the exit, and is not worth a whole turn.
    await Promise.race([sleep(POLL_MS), ...(isSilent ? [] : [closed])]);
  }
  return false;
}

/** Whether any process of the group was there to be signalled. */
function signalGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals | 0): boolean {
  if (!HAS_GROUPS || child.pid === undefined) return child.kill(signal);
  try {
    return process.kill(-child.pid, signal);
  } catch {
    return false;
  }
}
