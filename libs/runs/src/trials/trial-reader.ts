import { Injectable } from '@nestjs/common';
import { type FileSource, isEvidence, isText, type TrialFile, withContents } from '#core';
import { type Format, Formats, type OpenTrial, openTrials, type TrialRef } from '#formats';
import { Database, freeCopiesOf, type Tx } from '#platform';
import { type FileRole, groupBy, zip } from '#protocol';
import { findTreeFiles, type StoredFile, TreeReader } from '#sync';

export interface StoredTrial extends TrialRef {
  evidence_digest: string;
  open: OpenTrial;
  source: FileSource;
}

export interface TrialChoice {
  scenarioIds: readonly string[];
  trial?: number;
  digest?: string;
  /** Reads only the files of this role. */
  role?: FileRole;
  /** Reads only their evidence, and all of its text in one go. */
  allEvidence?: boolean;
  /** For a caller that can do nothing with a larger output: that is then listed, and not read. */
  maxOutputBytes?: number;
}

type Narrowing = Omit<TrialChoice, 'scenarioIds'>;

interface FoundRevision {
  id: string;
  format: string;
  treeId: string;
  projectId: string;
  trials: Omit<StoredTrial, 'open' | 'source'>[];
  files: (StoredFile & { isPurged: boolean })[];
}

/** Reads stored trials again from their files, through their format. */
@Injectable()
export class TrialReader {
  constructor(
    private readonly db: Database,
    private readonly formats: Formats,
    private readonly reader: TreeReader,
  ) {}

  /** In the order of scenario and trial. All of their records are in memory at once. */
  async open(orgId: string, revisionId: string, choice: TrialChoice): Promise<StoredTrial[]> {
    const opened = await this.openAll(orgId, new Map([[revisionId, choice.scenarioIds]]), choice);
    return opened.get(revisionId) ?? [];
  }

  /** The same for scenarios of several revisions of one project, with the queries and reads of one. */
  async openAll(
    orgId: string,
    scenarios: ReadonlyMap<string, readonly string[]>,
    choice: Narrowing,
  ): Promise<Map<string, StoredTrial[]>> {
    const found = await this.db.inTenant(orgId, (tx) => findTrials(tx, scenarios, choice));
    const [first] = found;
    if (!first) return new Map();

    const sources = await this.reader.cachedSourcesOf(
      { id: first.projectId, orgId },
      found.map((revision) => chooseFiles(revision, choice)),
    );
    const byRevision = new Map<string, StoredTrial[]>();
    for (const [{ id, format, trials }, source] of zip(found, sources)) {
      const readable = withoutLargeOutput(source, trials, choice.maxOutputBytes ?? Infinity);
      const opened = await openAndFree(this.formats.require(format), readable, trials);
      const stored = trials.flatMap((trial, index) => {
        const open = opened[index];
        if (!open) return [];
        const parts = open.parts && new Map(open.parts.map(({ path, bytes }) => [path, bytes]));
        return { ...trial, open, source: parts ? withContents(source, parts) : source };
      });
      byRevision.set(id, stored);
    }
    return byRevision;
  }
}

async function findTrials(
  tx: Tx,
  scenarios: ReadonlyMap<string, readonly string[]>,
  choice: Narrowing,
): Promise<FoundRevision[]> {
  const revisions = await tx.$queryRaw<Omit<FoundRevision, 'trials' | 'files'>[]>`
    SELECT id, format, tree_id AS "treeId", (SELECT project_id FROM runs WHERE id = run_id) AS "projectId"
    FROM run_revisions WHERE id = ANY (${[...scenarios.keys()]}::uuid[])`;
  const [first] = revisions;
  if (!first) return [];
  const rows = await tx.trial.findMany({
    where: {
      revisionId: { in: [...scenarios.keys()] },
      scenarioId: { in: [...new Set([...scenarios.values()].flat())] },
      trial: choice.trial,
      evidenceDigest: choice.digest,
    },
    select: { revisionId: true, scenarioId: true, trial: true, files: true, evidenceDigest: true },
    orderBy: [{ scenarioId: 'asc' }, { trial: 'asc' }],
  });
  const rowsOf = groupBy(rows, ({ revisionId }) => revisionId);
  const found = revisions.map((revision) => {
    const asked = new Set(scenarios.get(revision.id));
    const own = (rowsOf.get(revision.id) ?? []).filter(({ scenarioId }) => asked.has(scenarioId));
    const trials = own.map(({ scenarioId, trial, files, evidenceDigest }) => ({
      scenario_id: scenarioId,
      trial,
      evidence_digest: evidenceDigest,
      files: (files as unknown as TrialFile[]).filter(
        // A record holds all of its trial, whatever the role.
        (file) => file.record !== undefined || isChosen(file, choice),
      ),
    }));
    return { ...revision, trials };
  });
  const wanted = found.flatMap(({ treeId, trials }) =>
    trials.flatMap(({ files }) => files.map(({ path }) => ({ treeId, path }))),
  );
  const files = groupBy(await findTreeFiles(tx, first.projectId, wanted), ({ treeId }) => treeId);
  return found.map((revision) => ({ ...revision, files: files.get(revision.treeId) ?? [] }));
}

/** The files that may be read, and those of them that are sure to be. */
function chooseFiles(
  { trials, files }: FoundRevision,
  { allEvidence }: Narrowing,
): { files: StoredFile[]; ahead: StoredFile[] } {
  const purged = new Set(files.filter(({ isPurged }) => isPurged).map(({ path }) => path));
  // With a file of evidence purged, the rest could pass a check that the whole would fail.
  const withheld = trials
    .filter((trial) => trial.files.some((file) => isEvidence(file) && purged.has(file.path)))
    .flatMap((trial) => trial.files.filter(({ role }) => role !== 'definition'));
  const hidden = new Set([...purged, ...withheld.map(({ path }) => path)]);
  const readable = files.filter(({ path }) => !hidden.has(path));
  const texts = trials.flatMap((trial) => trial.files.filter((one) => !one.record && isText(one)));
  const ahead = new Set(allEvidence ? texts.map(({ path }) => path) : []);
  return { files: readable, ahead: readable.filter(({ path }) => ahead.has(path)) };
}

/** Frees what parsing left behind. A large file that is only listed or streamed leaves nothing. */
async function openAndFree(
  format: Format,
  source: FileSource,
  trials: readonly TrialRef[],
): Promise<OpenTrial[]> {
  const asked = new Set<string>();
  const read: FileSource['read'] = (paths) => {
    for (const path of paths) asked.add(path);
    return source.read(paths);
  };
  const opened = await openTrials(format, { ...source, read }, trials);
  freeCopiesOf(source.files.filter(({ path }) => asked.has(path)));
  return opened;
}

function isChosen(file: TrialFile, { role, allEvidence }: Narrowing): boolean {
  return allEvidence ? isEvidence(file) : file.role === (role ?? file.role);
}

/** Where a trial has several outputs, only its format knows which counts, so all must be too large. */
function withoutLargeOutput(
  source: FileSource,
  trials: readonly TrialRef[],
  maxBytes: number,
): FileSource {
  const outputs = new Set(
    trials.flatMap(({ files }) =>
      files.flatMap(({ path, role, record }) => (role === 'output' && !record ? path : [])),
    ),
  );
  const smallest = source.files
    .filter(({ path }) => outputs.has(path))
    .reduce((least, { size }) => Math.min(least, size), Infinity);
  if (smallest <= maxBytes || smallest > source.limits.max_record_bytes) return source;
  return { ...source, limits: { ...source.limits, max_record_bytes: smallest - 1 } };
}
