import { Id, Run } from '#protocol';
import { CliError } from '../cli-error.js';
import type { Context } from '../context.js';
import { HostedProject } from '../server/hosted-project.js';
import { hasStatus } from '../server/http-client.js';
import { route, type Server } from '../server/server.js';
import { waitForVerification } from '../server/wait-for-verification.js';
import { listLocalRuns, type LocalRun } from '../workspace/local-runs.js';
import { SyncMemory } from '../workspace/sync-memory.js';
import { TreeScanner } from '../workspace/tree-scanner.js';
import { chooseHostedProject, type ChosenProject, requireSynced } from './choose-hosted-project.js';

/** The hosted run that a `RUN` argument means: a hosted id, a local id, or the latest local run. */
export async function findRun(
  context: Context,
  server: Server,
  id: string | undefined,
): Promise<Run> {
  const hosted = await findByHostedId(server, id);
  if (hosted) return hosted;

  const chosen = await chooseHostedProject(context, server);
  const local = matchLocalRuns(chosen, id).at(-1);
  return local
    ? findUploadOf(context, chosen, local)
    : findByLocalId(context, requireSynced(chosen), id);
}

/** The same, once it is verified or the time is up. */
export async function findVerifiedRun(
  context: Context,
  server: Server,
  id: string | undefined,
  waitSeconds: number,
): Promise<Run> {
  const run = await findRun(context, server, id);
  const project =
    run.verification === 'pending' && (await HostedProject.find(server, run.project_id));
  if (!project) return run;
  await waitForVerification(project, new Set([run.id]), waitSeconds);
  return server.get(Run, route`/v1/runs/${run.id}`, { revision: run.revision });
}

export async function findByHostedId(server: Server, id: string | undefined): Promise<Run | null> {
  if (id === undefined || !Id.safeParse(id).success) return null;
  try {
    return await server.get(Run, route`/v1/runs/${id}`);
  } catch (error) {
    if (hasStatus(error, 404)) return null;
    throw error;
  }
}

/** The local runs that `RUN` could mean, the likeliest last. */
export function matchLocalRuns({ local }: ChosenProject, id: string | undefined): LocalRun[] {
  if (!local) return [];
  const { workspace, project } = local;
  const { runs } = listLocalRuns(workspace, workspace.listAgents(project));
  const named = runs.filter(
    (run) => id === undefined || run.header.localId === id || run.path.endsWith(`/${id}`),
  );
  const active = workspace.activeAgent(project);
  const ofActive = named.filter(({ agent }) => agent === active);
  if (ofActive.length > 0) return ofActive;
  if (id !== undefined) assertOneAgent(id, named);
  return named;
}

async function findUploadOf(
  context: Context,
  { hosted, local }: ChosenProject,
  run: LocalRun,
): Promise<Run> {
  const { localId, created, testMode } = run.header;
  const namesakes = (await hosted?.listRuns({ local_id: localId })) ?? [];
  const upload = namesakes.find(
    (candidate) => candidate.agent === run.agent && candidate.created === created,
  );
  if (!hosted || !local || !upload) {
    throw new CliError(
      'not_synced',
      `The run ${localId} has not been synced.`,
      `Run \`rookery runs sync${testMode ? ' --include-test' : ''}\`.`,
    );
  }
  const { limits } = await hosted.server.meta();
  const { digest } = new TreeScanner(limits, context.out).scanRun(run).ref;
  if (
    new SyncMemory(local.workspace.folder, hosted.info.id, context.out).sentDigest(digest) !==
    upload.tree
  ) {
    context.out.warn({
      path: run.path,
      code: 'differs_locally',
      message: 'It differs from the latest hosted revision, which is the one shown.',
    });
  }
  return upload;
}

export async function findByLocalId(
  { options, out }: Context,
  project: HostedProject,
  id: string | undefined,
): Promise<Run> {
  const runs = await project.listRuns(
    { agent: options.entity, local_id: id },
    id === undefined ? 1 : undefined,
  );
  const [newest] = runs;
  if (!newest) {
    const message =
      id === undefined
        ? 'The project has no run.'
        : `The project has no run ${JSON.stringify(id)}.`;
    throw new CliError('not_found', message, '`rookery runs list` shows its runs.');
  }
  assertOneAgent(newest.local_id, runs);
  if (runs.length > 1) {
    out.warn({
      code: 'reused_local_id',
      message: `This is the newest of the runs with that id: ${runs.map((run) => run.id).join(', ')}.`,
    });
  }
  return newest;
}

function assertOneAgent(id: string, runs: readonly { agent: string }[]): void {
  const agents = [...new Set(runs.map(({ agent }) => agent))];
  if (agents.length > 1) {
    throw new CliError(
      'pick_agent',
      `The agents ${agents.join(', ')} each have a run ${id}.`,
      'Name one with --entity.',
    );
  }
}
