import { importedRunPath, type ProjectFolder } from '#formats';
import { Finding, Result, RunDetail } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { projectHere } from '../../credentials/project-here.js';
import { findResultFiles } from '../../import/find-files.js';
import { noteImport } from '../../import/last-imports.js';
import { prepareImport } from '../../import/prepare-import.js';
import { sendImport } from '../../import/send-import.js';
import { runReport } from '../../output/run-report.js';
import { fetchRunGroups, NO_GROUPS, orNoGroups } from '../../server/failure-groups.js';
import { HostedProject } from '../../server/hosted-project.js';
import { pollUntil } from '../../server/poll.js';
import { route, Server } from '../../server/server.js';
import type { SecretOptions } from '../../upload/uploader.js';
import { readGitRef } from '../../workspace/git.js';
import { Workspace } from '../../workspace/workspace.js';

export interface ImportOptions extends SecretOptions {
  format?: string;
  passAt?: number;
  timeout: number;
}

export async function importFiles(
  context: Context,
  given: string[],
  options: ImportOptions,
): Promise<CommandResult> {
  const { cwd, env, out } = context;
  const server = Server.connect(context);
  const wanted = chooseProject(context);
  const [{ limits }, known] = await Promise.all([
    server.meta(),
    HostedProject.find(server, wanted.id),
  ]);
  const projectId = known?.info.local_id ?? wanted.id;
  const agent = context.options.entity ?? projectId;

  const git = readGitRef(cwd, env);
  const found = await findResultFiles(context, given, options.format);
  const code = git?.commit ? git.commit + (git.changes ?? '') : null;
  const { localId, tree } = await prepareImport(context, found, { ...options, code, limits });
  const path = importedRunPath({ project: projectId, agent, localId });
  if (path === null) {
    const remedy = 'Give --project and --entity names that have no slash.';
    throw new CliError(
      'usage',
      'The project or the agent has a name that no folder can have.',
      remedy,
    );
  }

  const project = known ?? (await HostedProject.create(server, wanted));
  const sent = await sendImport(
    { project, limits, git, secrets: options, out },
    { agent, localId, path, tree },
  );
  if ('held' in sent) return sent.held.toResult();
  noteImport(context, project, sent.run);
  if (!sent.isNew) out.notice('already_imported', 'These files were imported before, as this run.');
  return {
    ...(await showRun(context, server, sent.run.id, options)),
    uploaded: Number(sent.isNew),
  };
}

/** The workspace's project if there is one, and else the repository's name. */
function chooseProject(context: Context): Pick<ProjectFolder, 'id' | 'name'> {
  const choice = Workspace.find(context)?.chooseProject();
  if (choice?.ok) return choice.project;
  const id = context.options.project ?? projectHere(context);
  if (id !== undefined) return { id, name: id };
  throw new CliError('pick_project', 'Nothing here names a project.', 'Name one with --project.');
}

async function showRun(
  { out }: Context,
  server: Server,
  id: string,
  { timeout }: ImportOptions,
): Promise<CommandResult> {
  const path = route`/v1/runs/${id}`;
  const run = await pollUntil(
    () => server.get(RunDetail, path),
    ({ verification }) => verification !== 'pending',
    Date.now() + timeout * 1000,
  );
  // The worst come first, and the report lists no pass.
  const notPassed = run.totals.planned - run.totals.passed;
  const [results, findings, failures] = await Promise.all([
    notPassed === 0 ? [] : server.list(Result, `${path}/results`, {}, notPassed),
    server.list(Finding, `${path}/findings`),
    notPassed === 0 ? NO_GROUPS : orNoGroups(out, fetchRunGroups(server, run)),
  ]);
  const url = server.url + route`/runs/${id}`;
  out.say(`${runReport(run, { failures, results, findings }, false)}\n\n${url}`);
  if (run.verification !== 'pending') {
    return { ok: true, run, groups: failures.groups, findings, url };
  }
  return {
    ok: false,
    run,
    url,
    code: 'verification_timeout',
    error: `The run is stored, but its verification did not end within ${timeout} s.`,
    remedy: 'Check that a worker is running.',
  };
}
