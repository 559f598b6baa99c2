import { Injectable } from '@nestjs/common';
import { type FileSource, isEvidence, isText, type TrialFile, withContents } from '#core';
import { Formats, type OpenTrial, openTrials, type TrialRef } from '#formats';
import { Database, freeCopiesOf } from '#platform';
import type { FileRole } from '#protocol';
import { findTreeFiles, TreeReader } from '#sync';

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
    const found = await this.db.inTenant(orgId, async (tx) => {
      const revision = await tx.runRevision.findUnique({
        where: { id: revisionId },
        select: { format: true, treeId: true, run: { select: { projectId: true } } },
      });
      const rows = await tx.trial.findMany({
        where: {
          revisionId,
          scenarioId: { in: [...choice.scenarioIds] },
          trial: choice.trial,
          evidenceDigest: choice.digest,
        },
        select: { scenarioId: true, trial: true, files: true, evidenceDigest: true },
        orderBy: [{ scenarioId: 'asc' }, { trial: 'asc' }],
      });
      if (!revision) return null;
      const trials = rows.map(({ scenarioId, trial, files, evidenceDigest }) => ({
        scenario_id: scenarioId,
        trial,
        evidence_digest: evidenceDigest,
        files: (files as unknown as TrialFile[]).filter(
          // A record holds all of its trial, whatever the role.
          (file) => file.record !== undefined || isChosen(file, choice),
        ),
      }));
      const paths = trials.flatMap(({ files }) => files.map(({ path }) => path));
      return { revision, trials, files: await findTreeFiles(tx, revision.treeId, paths) };
    });
    if (!found) return [];

    const { revision, trials, files } = found;
    const purged = new Set(files.filter(({ isPurged }) => isPurged).map(({ path }) => path));
    // With a file of evidence purged, the rest could pass a check that the whole would fail.
    const withheld = trials
      .filter((trial) => trial.files.some((file) => isEvidence(file) && purged.has(file.path)))
      .flatMap((trial) => trial.files.filter(({ role }) => role !== 'definition'));
    const hidden = new Set([...purged, ...withheld.map(({ path }) => path)]);
    const texts = trials.flatMap((trial) =>
      trial.files.filter((one) => !one.record && isText(one)),
    );
    const source = await this.reader.cachedSourceOf(
      { id: revision.run.projectId, orgId },
      files.filter(({ path }) => !hidden.has(path)),
      new Set(choice.allEvidence ? texts.map(({ path }) => path) : []),
    );
    const readable = withoutLargeOutput(source, trials, choice.maxOutputBytes ?? Infinity);
    const opened = await openTrials(this.formats.require(revision.format), readable, trials);
    freeCopiesOf(files.filter(({ size }) => size <= readable.limits.max_record_bytes));
    return trials.flatMap((trial, index) => {
      const open = opened[index];
      if (!open) return [];
      const parts = open.parts && new Map(open.parts.map(({ path, bytes }) => [path, bytes]));
      return { ...trial, open, source: parts ? withContents(source, parts) : source };
    });
  }
}

function isChosen(file: TrialFile, { role, allEvidence }: TrialChoice): boolean {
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
