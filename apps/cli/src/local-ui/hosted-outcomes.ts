import { batches, groupBy, MAX_RUN_IDS, messageOf, type Run, SettledTrial } from '#protocol';
import { CliError } from '../cli-error.js';
import type { Context } from '../context.js';
import { HostedProject } from '../server/hosted-project.js';
import { Server } from '../server/server.js';
import type { LocalRun } from '../workspace/local-runs.js';
import { SyncMemory } from '../workspace/sync-memory.js';
import { TreeScanner } from '../workspace/tree-scanner.js';

/** The pages work with no server, so they do not wait long for one. */
const ONE_QUICK_TRY = { retries: 0, timeoutMs: 3000 };

/** A local run with the stamp of its folder. */
export type StampedRun = LocalRun & { stamp: string };

/** What the server has settled of a run whose files are the same there. */
export interface HostedOutcome {
  run: Run;
  trials: SettledTrial[];
}

/** Judgements and reviews exist only on the server, and can change what a run's files say. */
export class HostedOutcomes {
  /** The last answer, by stamp. It stands in while the server cannot be reached. */
  private known = new Map<string, HostedOutcome>();
  private readonly digests = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly workspaceFolder: string,
    private readonly projectId: string,
  ) {}

  async find(runs: readonly StampedRun[]): Promise<ReadonlyMap<string, HostedOutcome>> {
    try {
      this.known = await this.ask(runs);
    } catch (error) {
      const isSignedOut = error instanceof CliError && error.code === 'signed_out';
      if (!isSignedOut || SyncMemory.existsIn(this.workspaceFolder)) {
        const message = `Hosted judgements and reviews may be missing from the pages: ${messageOf(error)}`;
        this.context.out.warn({ code: 'not_asked', message });
      }
    }
    return this.known;
  }

  private async ask(runs: readonly StampedRun[]): Promise<Map<string, HostedOutcome>> {
    const server = Server.connect(this.context, ONE_QUICK_TRY);
    const project = await HostedProject.find(server, this.projectId);
    if (!project) return new Map();

    const uploads = await this.findUploads(project, runs);
    const settled: SettledTrial[][] = [];
    for (const batch of batches(uploads.values(), { maxItems: MAX_RUN_IDS })) {
      const ids = batch.map(({ id }) => id).join();
      settled.push(await server.list(SettledTrial, project.path('/settled-trials'), { runs: ids }));
    }
    const byRun = groupBy(settled.flat(), (trial) => trial.run_id);
    return new Map(
      Array.from(uploads, ([stamp, run]) => [stamp, { run, trials: byRun.get(run.id) ?? [] }]),
    );
  }

  /** By stamp. A run that was edited since its upload has none. */
  private async findUploads(
    project: HostedProject,
    runs: readonly StampedRun[],
  ): Promise<Map<string, Run>> {
    // A run with no date of its own is dated by its upload, so it could be anywhere in the list.
    const since = runs.map(({ header }) => header.startedAt ?? '').sort()[0] || undefined;
    const hosted = groupBy(await project.listRuns({ since }), (run) => run.local_id);
    const scanner = new TreeScanner((await project.server.meta()).limits, { warn: () => {} });
    const memory = new SyncMemory(this.workspaceFolder, project.info.id, this.context.out);

    const uploads = new Map<string, Run>();
    for (const run of runs) {
      const upload = hosted
        .get(run.header.localId)
        ?.find(
          ({ agent, tree, verification }) =>
            agent === run.agent &&
            verification !== 'pending' &&
            tree === memory.sentDigest(this.digestOf(run, scanner)),
        );
      if (upload) uploads.set(run.stamp, upload);
    }
    return uploads;
  }

  private digestOf(run: StampedRun, scanner: TreeScanner): string {
    const digest = this.digests.get(run.stamp) ?? scanner.scanRun(run).ref.digest;
    this.digests.set(run.stamp, digest);
    return digest;
  }
}
