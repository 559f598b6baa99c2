import { Project } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { requireHostedProject } from '../choose-hosted-project.js';

export async function setProject(
  context: Context,
  options: { name?: string; defaultBranch?: string },
): Promise<CommandResult> {
  const hosted = await requireHostedProject(context);
  const body = {
    name: options.name,
    default_branch: options.defaultBranch === '' ? null : options.defaultBranch,
  };
  const project = await hosted.server.patch(Project, hosted.path(), body);
  context.out.say(
    plain(
      `${project.local_id}: name "${project.name}", default branch ${project.default_branch ?? 'as clients report it'}.`,
    ),
  );
  return { ok: true, project };
}
