import { writeFixTask } from '../../briefing/fix-task.js';
import type { CommandResult, Context } from '../../context.js';
import { Server } from '../../server/server.js';
import { findVerifiedRun } from '../find-run.js';
import { DEFAULT_WAIT_SECONDS } from '../options.js';

export async function task(
  context: Context,
  id: string | undefined,
  { only }: { only: string[] },
): Promise<CommandResult> {
  const server = Server.connect(context);
  const run = await findVerifiedRun(context, server, id, DEFAULT_WAIT_SECONDS);
  const markdown = await writeFixTask(server, run, only);
  context.out.say(markdown.trimEnd());
  return { ok: true, markdown };
}
