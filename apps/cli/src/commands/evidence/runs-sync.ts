import pMap from 'p-map';
import prettyBytes from 'pretty-bytes';
import { describeProjectFolder, type ProjectFolder } from '#formats';
import { Finding, joinPath, Run, type RunCommitted } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import type { Output } from '../../output/output.js';
import { runTable } from '../../output/run-table.js';
import { count } from '../../output/text.js';
import { HostedProject } from '../../server/hosted-project.js';
import { route, Server } from '../../server/server.js';
import { waitForVerification } from '../../server/wait-for-verification.js';
import { noticeDeleted } from '../../upload/deleted.js';
import { HeldTrees } from '../../upload/held-trees.js';
import { sendFolders } from '../../upload/send-folders.js';
import { type SecretOptions, Uploader } from '../../upload/uploader.js';
import { readGitRef } from '../../workspace/git.js';
import {
  findSkippedLinks,
  listLocalRuns,
  type LocalRun,
  readLooseRun,
} from '../../workspace/local-runs.js';
import { readOrigins } from '../../workspace/run-origins.js';
import { readClock, StatCache } from '../../workspace/stat-cache.js';
import { SyncMemory } from '../../workspace/sync-memory.js';
import { Workspace } from '../../workspace/workspace.js';

const FINDINGS_SHOWN = 5;
const READS_AT_ONCE = 6;

export interface RunsSyncOptions extends SecretOptions {
  includeTest?: boolean;
  wait?: boolean;
  timeout: number;
}

export async function runsSync(
  context: Context,
  folders: string[],
  options: RunsSyncOptions,
): Promise<CommandResult> {
  const { out } = context;
  const server = Server.connect(context);
  const { workspace, local, runs } = findRuns(context, folders);
  const [{ limits }, known] = await Promise.all([
    server.meta(),
    HostedProject.find(server, local.id),
  ]);

  const wanted = runs.filter(({ header }) => options.includeTest === true || !header.testMode);
  const testRuns = runs.length - wanted.length;
  if (testRuns > 0) {
    out.notice(
      'test_runs_skipped',
      `${count(testRuns, 'test-mode run')} not sent: test runs stay local unless you pass --include-test.`,
    );
  }
  const held = new HeldTrees(out);
  const counts = {
    uploaded: 0,
    skipped: testRuns,
    skipped_test: testRuns,
    skipped_deleted: 0,
    bytes_sent: 0,
    runs: [],
  };
  if (wanted.length === 0) {
    out.say('No run was sent.');
    return { ...held.toResult(), ...counts };
  }

  const project = known ?? (await HostedProject.create(server, local));
  const memory = new SyncMemory(workspace?.folder ?? null, project.info.id, out);
  const uploader = new Uploader({ project, limits, memory, held, out }, options);
  const root = workspace?.root ?? context.cwd;
  const git = readGitRef(root, context.env);
  const originOf = readOrigins(root, git, context.env);
  const stats = new StatCache(memory.data.hashed, () => workspace && readClock(workspace.folder));
  const { uploaded, alreadyStored, deleted } = await sendFolders(
    { project, limits, memory, uploader, git, out, held, stats, originOf },
    wanted,
  );
  noticeDeleted(out, 'run', deleted);
  out.say(
    `Sent ${count(uploaded.length, 'run')} (${prettyBytes(uploader.bytesSent)}); ${alreadyStored.length} already stored.`,
  );
  const result = {
    ...held.toResult(),
    ...counts,
    uploaded: uploaded.length,
    skipped: testRuns + alreadyStored.length + deleted,
    skipped_deleted: deleted,
    bytes_sent: uploader.bytesSent,
    runs: uploaded,
  };
  if (!options.wait) return result;

  const pending = await waitForVerification(
    project,
    new Set([...uploaded.map(({ id }) => id), ...alreadyStored]),
    options.timeout,
  );
  const verified = await showVerified(project, uploaded, out);
  if (pending === 0) return { ...result, runs: verified };
  const error = `Everything sent is stored, but verification of ${count(pending, 'run')} did not end within ${options.timeout} s.`;
  out.warn({ code: 'verification_timeout', message: error });
  return {
    ...result,
    runs: verified,
    ok: false,
    code: 'verification_timeout',
    error,
    remedy: 'Check that a worker is running.',
  };
}

function findRuns(
  context: Context,
  folders: string[],
): { workspace: Workspace | null; local: ProjectFolder; runs: LocalRun[] } {
  const { project } = context.options;
  if (folders.length > 0 && project !== undefined && !Workspace.find(context)) {
    const local = describeProjectFolder(project, null);
    return {
      workspace: null,
      local,
      runs: folders.map((folder) => readLooseRun(context, local, folder)),
    };
  }
  const workspace = Workspace.require(context);
  const local = workspace.requireProject();
  if (folders.length > 0) {
    return {
      workspace,
      local,
      runs: folders.map((folder) => readLooseRun(context, local, folder)),
    };
  }
  const { runs, warnings } = listLocalRuns(workspace, workspace.listAgents(local));
  const linkedAgents = findSkippedLinks(workspace, joinPath(local.path, 'agents'));
  for (const warning of [...linkedAgents, ...warnings]) context.out.warn(warning);
  return { workspace, local, runs };
}

async function showVerified(
  project: HostedProject,
  uploaded: readonly RunCommitted[],
  out: Output,
): Promise<(RunCommitted & Run)[]> {
  const { server } = project;
  const latest = new Map(
    (await project.getRuns(uploaded.map(({ id }) => id))).map((run) => [
      `${run.id}/${run.revision}`,
      run,
    ]),
  );
  const read = async (committed: RunCommitted): Promise<RunCommitted & Run> => {
    const { id, revision } = committed;
    const run =
      latest.get(`${id}/${revision}`) ??
      (await server.get(Run, route`/v1/runs/${id}`, { revision }));
    const findings =
      run.findings === 0
        ? []
        : await server.list(Finding, route`/v1/runs/${id}/findings`, { revision }, FINDINGS_SHOWN);
    for (const { code, file, field, message } of findings) {
      out.warn({
        path: `${run.path}/${file}`,
        code,
        message: field === null ? message : `${field}: ${message}`,
      });
    }
    if (run.findings > findings.length) {
      const message = `${count(run.findings - findings.length, 'more finding')}: see \`rookery report ${run.local_id}\`.`;
      out.warn({ path: run.path, code: 'more_findings', message });
    }
    return { ...committed, ...run };
  };
  const runs = await pMap(uploaded, read, { concurrency: READS_AT_ONCE });
  const link = server.url + route`/projects/${project.info.id}`;
  // Laying out a thousand rows takes long, and --json does not show them.
  if (runs.length > 0 && !out.json) out.say(`${runTable(runs)}\n${link}`);
  return runs;
}
