import { basename } from 'node:path';
import { CliError } from '../../cli-error.js';
import type { Context } from '../../context.js';
import { HostedProject } from '../../server/hosted-project.js';
import { Server } from '../../server/server.js';
import { listFolders } from '../../workspace/folders.js';
import { findRepositoryRoot } from '../../workspace/git.js';
import { Workspace } from '../../workspace/workspace.js';
import { findReceiptRoot } from '../../workspace/receipt-files.js';

/** The flag or a Rook workspace's project; receipts name none, so else the repository's folder. */
function nameProject(context: Context): { id: string; name: string } {
  const workspace = Workspace.find(context);
  const choice = workspace?.chooseProject();
  if (choice?.ok) return choice.project;
  const flag = context.options.project;
  if (flag === undefined && workspace && choice) {
    if (listFolders(workspace.resolve('projects')).length > 0) {
      throw new CliError('pick_project', choice.why, 'Name one with --project.');
    }
  }
  const root = findReceiptRoot(context.cwd);
  const name = flag ?? basename(findRepositoryRoot(root) ?? root);
  return { id: name, name };
}

export async function ensureProject(context: Context, server: Server): Promise<HostedProject> {
  const local = nameProject(context);
  return (await HostedProject.find(server, local.id)) ?? HostedProject.create(server, local);
}

export async function requireProject(
  context: Context,
  server = Server.connect(context),
): Promise<HostedProject> {
  const { id } = nameProject(context);
  const project = await HostedProject.find(server, id);
  if (project) return project;
  throw new CliError(
    'not_synced',
    `The server has no project ${JSON.stringify(id)}.`,
    'Run `rookery twin sync` first, or name one with --project.',
  );
}
