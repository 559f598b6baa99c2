import { Injectable } from '@nestjs/common';
import type { ListedFile } from '#core';
import {
  type AgentPlace,
  type Format,
  Formats,
  identifyRun,
  parseRunPath,
  type RunIdentity,
} from '#formats';
import { can, type Principal, ProjectsService, recordAudit } from '#identity';
import { Config, type Rows, type Tx } from '#platform';
import {
  AppError,
  batches,
  groupBy,
  matchRevision,
  mustGet,
  type RunCommitted,
  type RunLookup,
  type RunsCommit,
  type RunsCommitted,
  type RunLookedUp,
  type RunsLookedUp,
  type RunUpload,
  zip,
} from '#protocol';
import {
  type CheckedTree,
  ensureAgent,
  type Evidence,
  type EvidenceCommit,
  EvidenceIntake,
  findTombstones,
  type ProjectScope,
  TreeReader,
} from '#sync';
import { listRunRevisions } from '../stored/stored-runs.js';
import { type IncomingRun, saveRuns } from './save-runs.js';

@Injectable()
export class RunSyncService {
  constructor(
    private readonly config: Config,
    private readonly projects: ProjectsService,
    private readonly intake: EvidenceIntake,
    private readonly reader: TreeReader,
    private readonly formats: Formats,
  ) {}

  /** Says, without changing anything, what committing each of these runs would do. */
  lookUp(caller: Principal, projectId: string, { runs }: RunLookup): Promise<RunsLookedUp> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const localIds = runs.map((run) => run.local_id);
      const stored = await listRunRevisions(tx, project, { localIds });
      const byName = groupBy(stored, ({ agent, localId }) => `${agent}/${localId}`);
      const tombstones = await findTombstones(
        tx,
        project,
        runs.map((run) => ({ ...run, localId: run.local_id, created: run.created })),
      );
      const lookUpOne = (offered: RunLookup['runs'][number], index: number): RunLookedUp => {
        const tombstone = tombstones[index];
        if (tombstone) return { state: 'superseded', ...asDeleted(tombstone) };
        const namesakes = byName.get(`${offered.agent}/${offered.local_id}`) ?? [];
        for (const [id, revisions] of groupBy(namesakes, ({ runId }) => runId)) {
          const match = matchRevision(offered, revisions);
          if (match.state !== 'owed') {
            return { state: match.state, id, revision: match.revision.number };
          }
        }
        return { state: 'owed', id: null, revision: null };
      };
      return { runs: runs.map(lookUpOne) };
    });
  }

  commit(
    caller: Principal,
    projectId: string,
    { runs, git, auto_judge: autoJudge = true }: RunsCommit,
  ): Promise<RunsCommitted> {
    return this.intake.commit(
      caller,
      { projectId, uploads: runs, git },
      {
        identify: (uploads, project) => this.identify(project, uploads),
        // Declining a job takes the permission that cancelling it would.
        save: (incoming, commit) =>
          commitRuns(incoming, commit, caller, autoJudge || !can(caller, 'judge:run')),
      },
    );
  }

  /** A run's identity comes from its stored files, never from what the client says of it. */
  private async identify(
    project: ProjectScope,
    uploads: readonly { upload: RunUpload; tree: CheckedTree }[],
  ): Promise<IdentifiedRun[]> {
    const { limits } = this.config;
    const runs = uploads.map(({ upload, tree }) => {
      const { digest, files } = tree;
      const format = this.formats.detect(files);
      const path = `${digest}/${format.headerFile}`;
      const header = files
        .filter((file) => file.path === format.headerFile)
        .map((file) => ({ ...file, path }));
      return { upload, tree, path, header, format, place: this.checkRun(upload, format, files) };
    });
    const read: IdentifiedRun[] = [];
    for (const batch of batches(runs, {
      maxWeight: limits.max_record_bytes,
      weigh: ({ header }) => header[0]?.size ?? 0,
    })) {
      const records = await this.reader.loadRecords(
        project,
        batch.flatMap(({ header }) => header),
      );
      for (const { upload, tree, place, path, format } of batch) {
        const header = identifyRun(format, place.folder, records.bytes(path), limits);
        read.push({
          upload,
          tree,
          place,
          format,
          header,
          agent: place.agent,
          localId: header.localId,
          created: header.created,
        });
      }
    }
    return read;
  }

  private checkRun(
    upload: RunUpload,
    format: Format,
    files: readonly ListedFile[],
  ): AgentPlace & { folder: string } {
    const { limits } = this.config;
    const place = parseRunPath(upload.path);
    if (!place) {
      throw new AppError('unsafe_path', `${JSON.stringify(upload.path)} is not a run's folder.`);
    }
    if ((format.measure?.(files, limits) ?? 0) > limits.max_run_record_bytes) {
      const detail = `The records of ${place.folder} are past max_run_record_bytes, which is ${limits.max_run_record_bytes}.`;
      throw new AppError('records_too_large', detail);
    }
    return place;
  }
}

async function commitRuns(
  runs: IdentifiedRun[],
  commit: EvidenceCommit,
  caller: Principal,
  autoJudge: boolean,
): Promise<RunsCommitted> {
  const { tx, project, treeIds } = commit;
  const provenance = { ...commit.provenance, uploadTokenId: caller.tokenId, autoJudge };
  const agents = new Map<string, Rows.Agent>();
  const kept = new Map<IdentifiedRun, IncomingRun>();
  for (const run of runs.filter((_, index) => !commit.tombstones[index])) {
    const { upload, header, format, place, tree } = run;
    const agent = agents.get(place.agent) ?? (await ensureAgent(tx, project, place));
    agents.set(place.agent, agent);
    const treeId = mustGet(treeIds, tree.digest);
    kept.set(run, { upload, header, format: format.id, agent, provenance, treeId });
  }
  const saved = new Map(zip([...kept.keys()], await saveRuns(tx, project, [...kept.values()])));
  const committed = zip(runs, commit.tombstones).map(([run, tombstone]): RunCommitted => {
    if (!tombstone) return mustGet(saved, run);
    const name = { local_id: run.localId, reused_local_id: false };
    return { ...name, outcome: 'superseded', ...asDeleted(tombstone) };
  });
  if (!autoJudge) await auditDeclines(tx, caller, project, committed);
  return { runs: committed };
}

/** A deletion supersedes a run as a later revision does: the client has nothing to send. */
function asDeleted({ id, trees }: Rows.Tombstone): { id: string; revision: number; deleted: true } {
  return { id, revision: trees.length, deleted: true };
}

async function auditDeclines(
  tx: Tx,
  caller: Principal,
  project: ProjectScope,
  runs: readonly RunCommitted[],
): Promise<void> {
  for (const { id, local_id: name, revision, outcome } of runs) {
    if (outcome !== 'created' && outcome !== 'revised') continue;
    await recordAudit(tx, caller, {
      action: 'judge_job.decline',
      target: { type: 'run', id, name },
      projectId: project.id,
      details: { revision },
    });
  }
}

interface IdentifiedRun extends Evidence {
  upload: RunUpload;
  place: AgentPlace;
  format: Format;
  header: RunIdentity;
}
