// Verification itself: from a revision's files to its trials, findings and totals.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type FileSource, finding, isText, pickWorstTrials, RULES_VERSION } from '#core';
import { type Formats, type ReadRun, readRun } from '#formats';
import { bulkInsert, type Rows, type Tx } from '#platform';
import { baseName, type Finding, type ManifestFile, zip } from '#protocol';
import { loadPurged, type TreeReader } from '#sync';
import { queueIndexing } from '../search/backlog.js';
import type { Assessor } from '../trials/assessor.js';
import { markRewrites } from '../trials/mark-rewrites.js';
import { keyOf, toTallyColumns } from '../trials/record-assessments.js';
import { toTrialRow } from '../trials/trial-rows.js';

const TRIALS_AT_ONCE = 50;

export interface Revision
  extends
    Pick<Rows.Run, 'orgId' | 'projectId' | 'agentId' | 'localId' | 'startedAt'>,
    Pick<Rows.RunRevision, 'id' | 'path' | 'format' | 'verification'> {
  agent: string;
  manifestChunks: string[];
  /** Evidence digests to keep, since judgements and reviews are found by them whatever the rules. */
  digests?: ReadonlyMap<string, string>;
}

interface Tools {
  tx: Tx;
  reader: TreeReader;
  formats: Formats;
  assessor: Assessor;
}

interface Derived extends ReadRun {
  id: string;
}

/** The revisions are of one project, and locked. The files of small ones are all fetched at the start. */
export async function deriveRows(
  tools: Tools,
  revisions: readonly Revision[],
  { areSmall }: { areSmall: boolean },
): Promise<void> {
  const [first] = revisions;
  if (!first) return;
  const { tx, assessor } = tools;
  const { orgId, projectId } = first;
  const project = { id: projectId, orgId };

  const isPurged = await loadPurged(tx, project);
  const manifests = await tools.reader.listFilesOfAll(project, revisions);
  const kept = manifests.map((listed) => listed.filter((file) => !isPurged(file)));
  const sources = areSmall
    ? await tools.reader.cachedSourcesOf(
        project,
        kept.map((files) => ({ files, ahead: files.filter(isText) })),
      )
    : kept.map((files) => tools.reader.sourceOf(project, files));

  const trials = new TrialWriter(tx);
  const derived: Derived[] = [];
  for (const [revision, [listed, source]] of zip(revisions, zip(manifests, sources))) {
    const purged = listed.filter(isPurged);
    const run = await readTrials(tools.formats, revision, listed, { ...source, purged }, trials);
    const redactions = noteRedactions(listed.filter((file) => !isPurged(file)));
    derived.push({ ...run, id: revision.id, findings: [...run.findings, ...redactions] });
  }
  await trials.end();
  await markWorstTrials(tx, derived);
  await bulkInsert(
    tx,
    'findings',
    derived.flatMap(({ id, findings }) =>
      findings.map((found, position) => ({ org_id: orgId, revision_id: id, ...found, position })),
    ),
  );

  await assessor.hold(tx, orgId);
  await saveTotals(tx, derived);
  await assessor.assess(
    tx,
    projectId,
    revisions.map(({ id }) => id),
  );
  await markRewrites(tx, revisions);
  await queueIndexing(tx, orgId);
}

function readTrials(
  formats: Formats,
  revision: Revision,
  listed: readonly ManifestFile[],
  source: FileSource,
  writer: TrialWriter,
): Promise<ReadRun> {
  const stored = new Map(listed.map((file) => [file.path, file]));
  const place = { agent: revision.agent, folder: baseName(revision.path) };
  return readRun(formats.require(revision.format), source, place, (trials) =>
    writer.add(
      trials.map((trial) => {
        const row = toTrialRow(trial, stored);
        return {
          ...row,
          org_id: revision.orgId,
          revision_id: revision.id,
          agent_id: revision.agentId,
          started_at: revision.startedAt,
          evidence_digest: revision.digests?.get(keyOf(row)) ?? row.evidence_digest,
        };
      }),
    ),
  );
}

/** Postgres stores each batch while the next is read. Its error is thrown at the next wait. */
class TrialWriter {
  private readonly rows: object[] = [];
  private storing = Promise.resolve();

  constructor(private readonly tx: Tx) {}

  async add(rows: readonly object[]): Promise<void> {
    for (const row of rows) this.rows.push(row);
    if (this.rows.length >= TRIALS_AT_ONCE) await this.send();
    await nextTurn();
  }

  async end(): Promise<void> {
    await this.send();
    await this.storing;
  }

  private async send(): Promise<void> {
    await this.storing;
    this.storing = bulkInsert(this.tx, 'results', this.rows.splice(0));
    this.storing.catch(() => undefined);
  }
}

/** The rows were written before all trials were known, with each first trial as the worst. */
async function markWorstTrials(tx: Tx, runs: readonly Derived[]): Promise<void> {
  for (const { id, counted } of runs) {
    const later = pickWorstTrials(counted).filter(({ trial }) => trial !== 1);
    if (later.length === 0) continue;
    await tx.$executeRaw`
      UPDATE results t SET is_worst = (t.trial = worst.trial)
      FROM unnest(${later.map((one) => one.scenario_id)}::text[], ${later.map(({ trial }) => trial)}::int[])
           worst (scenario_id, trial)
      WHERE t.revision_id = ${id}::uuid AND t.scenario_id = worst.scenario_id`;
  }
}

function noteRedactions(files: readonly ManifestFile[]): Finding[] {
  const message = 'This is a copy in which credentials were masked before it was sent.';
  return files
    .filter(({ redacted }) => redacted)
    .map(({ path }) => finding('redacted', path, null, message));
}

async function saveTotals(tx: Tx, runs: readonly Derived[]): Promise<void> {
  const rows = runs.map((run) => {
    const { id, completion, verification, metrics, pins, claimed, totals, findings } = run;
    const counts = { ...toTallyColumns(run), planned: totals.planned, findings: findings.length };
    return { id, completion, verification, metrics, pins, claimed, ...counts };
  });
  const now = new Date();
  await tx.$executeRaw`
    UPDATE run_revisions v
    SET completion = n.completion, verification = n.verification, verified_at = ${now},
        settled_at = ${now}, rules = ${RULES_VERSION}, metrics = n.metrics, pins = n.pins,
        claimed = n.claimed, finding_count = n.findings, planned = n.planned, passed = n.passed,
        failed = n.failed, unverifiable = n.unverifiable, unjudged = n.unjudged, not_run = n."notRun",
        trials_passed = n."trialsPassed", trials_failed = n."trialsFailed",
        trials_undecided = n."trialsUndecided", compromised = n.compromised, attacks = n.attacks,
        criteria_verified = n."criteriaVerified", criteria_total = n."criteriaTotal"
    FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) AS n(
      id uuid, completion completion, verification verification, metrics jsonb, pins jsonb,
      claimed jsonb, findings int, planned int, passed int, failed int, unverifiable int,
      unjudged int, "notRun" int, "trialsPassed" int, "trialsFailed" int, "trialsUndecided" int,
      compromised int, attacks int, "criteriaVerified" int, "criteriaTotal" int)
    WHERE v.id = ANY (${rows.map(({ id }) => id)}::uuid[]) AND v.id = n.id`;
}
