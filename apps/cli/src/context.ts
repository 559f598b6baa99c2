import type { CommandResult, Output } from './output/output.js';

export interface GlobalOptions {
  json?: boolean;
  project?: string;
  entity?: string;
  /** Every `--entity`. Only `gate` takes more than one. */
  entities?: string[];
}

/** What every command is given. */
export interface Context {
  cwd: string;
  env: NodeJS.ProcessEnv;
  options: GlobalOptions;
  out: Output;
}

/** After the context, it gets what commander gives: each argument, and then the options. */
export type Handler = (
  context: Context,
  ...given: never[]
) => CommandResult | Promise<CommandResult>;

/** Makes the action that runs a handler and reports its result: `.action(run(listRuns))`. */
export type Invoke = (handler: Handler) => (...given: unknown[]) => Promise<void>;

/** A handler whose module is loaded only when it runs, so that other commands start quickly. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): Handler {
  return async (...given) => (await load())[name](...given);
}

export type { CommandResult };
