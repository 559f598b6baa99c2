import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { finding, pickWorstTrials, RULES_VERSION } from '#core';
import { Formats, type ReadRun, readRun } from '#formats';
import {
  addToOutbox,
  bulkInsert,
  Database,
  type Job,
  JobHandler,
  Prisma,
  type Rows,
  type Tx,
} from '#platform';
import { baseName, type Finding, Id, type ManifestFile } from '#protocol';
import { AGENTS, loadPurged, TreeReader, TREES } from '#sync';
import { queueIndexing } from '../search/backlog.js';
import { Assessor } from '../trials/assessor.js';
import { markRewrites } from '../trials/mark-rewrites.js';
import { keyOf, toTallyColumns } from '../trials/record-assessments.js';
import { toTrialRow } from '../trials/trial-rows.js';
import { forgetVerification, lockVerification, VERIFY_RUN } from './verify-again.js';

/** For later features. Its payload is `{ revisionId }` too. */
export const RUN_VERIFIED = 'run.verified';

/** The same, once a revision's rows have been derived anew. */
export const RUN_REGRADED = 'run.regraded';

const Payload = z.object({ revisionId: Id });

/** One transaction spans the work, so that a run's results appear all at once or not at all. */
const TIMEOUT_MS = 30 * 60_000;

type Revision = Pick<Rows.Run, 'orgId' | 'projectId' | 'agentId' | 'localId' | 'startedAt'> &
  Pick<Rows.RunRevision, 'id' | 'path' | 'format' | 'verification'> & {
    agent: string;
    manifestChunks: string[];
  };

@Injectable()
export class VerifyRunJob extends JobHandler {
  readonly topic = VERIFY_RUN;
  readonly concurrency = 4;
  override readonly kind = 'verification';

  constructor(
    private readonly db: Database,
    private readonly reader: TreeReader,
    private readonly formats: Formats,
    private readonly assessor: Assessor,
  ) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<void> {
    const { revisionId } = Payload.parse(payload);
    const work = async (tx: Tx): Promise<void> => {
      const revision = await lockRevision(tx, revisionId);
      if (revision?.verification !== 'pending') return;
      await this.verify(tx, revision, new Map());
      await addToOutbox(tx, { orgId, topic: RUN_VERIFIED, payload: { revisionId } });
    };
    await this.db.inTenant(orgId, work, TIMEOUT_MS);
  }

  /** Replaces a revision's derived rows at once. It starts no automatic job, so no judge spends again. */
  async rebuild(
    orgId: string,
    revisionId: string,
    onlyIf: Prisma.RunRevisionWhereInput = {},
  ): Promise<void> {
    const work = async (tx: Tx): Promise<void> => {
      const revision = await lockRevision(tx, revisionId);
      if (!revision || revision.verification === 'pending') return;
      if ((await tx.runRevision.count({ where: { AND: onlyIf, id: revisionId } })) === 0) return;
      // Before any row is touched: whoever stores an opinion takes this first, and those rows next.
      await this.assessor.hold(tx, orgId);
      const digests = await listEvidenceDigests(tx, revisionId);
      await forgetVerification(tx, [revisionId]);
      await this.verify(tx, revision, digests);
      await addToOutbox(tx, { orgId, topic: RUN_REGRADED, payload: { revisionId } });
    };
    await this.db.inTenant(orgId, work, TIMEOUT_MS);
  }

  /** `digests` are kept, since judgements and reviews are found by them whatever the rules. */
  private async verify(
    tx: Tx,
    revision: Revision,
    digests: ReadonlyMap<string, string>,
  ): Promise<void> {
    const { id, orgId, agentId, startedAt } = revision;
    const project = { id: revision.projectId, orgId };
    const isPurged = await loadPurged(tx, project);
    const listed = await this.reader.listFiles(project, revision);
    const files = listed.filter((file) => !isPurged(file));
    const source = { ...this.reader.sourceOf(project, files), purged: listed.filter(isPurged) };
    const stored = new Map(listed.map((file) => [file.path, file]));
    const owner = { org_id: orgId, revision_id: id };

    const place = { agent: revision.agent, folder: baseName(revision.path) };
    let storing = Promise.resolve();
    const run = await readRun(
      this.formats.require(revision.format),
      source,
      place,
      async (trials) => {
        const rows = trials.map((trial) => {
          const row = toTrialRow(trial, stored);
          const digest = digests.get(keyOf(row)) ?? row.evidence_digest;
          return {
            ...row,
            ...owner,
            agent_id: agentId,
            started_at: startedAt,
            evidence_digest: digest,
          };
        });
        // Postgres stores each batch while the next is read. Its error is thrown at the next wait.
        await storing;
        storing = bulkInsert(tx, 'results', rows);
        storing.catch(() => undefined);
        await nextTurn();
      },
    );
    await storing;
    await markWorstTrials(tx, id, run);
    const findings = [...run.findings, ...noteRedactions(files)];
    await bulkInsert(
      tx,
      'findings',
      findings.map((found, position) => ({ ...owner, ...found, position })),
    );

    await this.assessor.hold(tx, orgId);
    await tx.runRevision.updateMany({
      where: { id },
      data: { ...toRevisionColumns(run), findingCount: findings.length },
    });
    await this.assessor.assess(tx, revision);
    await markRewrites(tx, revision);
    await queueIndexing(tx, orgId);
  }
}

async function lockRevision(tx: Tx, revisionId: string): Promise<Revision | undefined> {
  await lockVerification(tx, revisionId);
  const [revision] = await tx.$queryRaw<Revision[]>`
    SELECT v.id, v.org_id AS "orgId", v.path, v.format, v.verification::text,
           r.project_id AS "projectId", r.agent_id AS "agentId", r.local_id AS "localId",
           r.started_at AS "startedAt", a.local_id AS agent, t.manifest_chunks AS "manifestChunks"
    FROM run_revisions v
    JOIN runs r ON r.id = v.run_id JOIN ${AGENTS} a ON a.id = r.agent_id
    JOIN ${TREES} t ON t.id = v.tree_id
    WHERE v.id = ${revisionId}::uuid`;
  return revision;
}

async function listEvidenceDigests(tx: Tx, revisionId: string): Promise<Map<string, string>> {
  const rows = await tx.$queryRaw<{ scenario_id: string; trial: number; digest: string }[]>`
    SELECT scenario_id, trial, evidence_digest AS digest FROM results WHERE revision_id = ${revisionId}::uuid`;
  return new Map(rows.map((row) => [keyOf(row), row.digest]));
}

/** The rows were written before all trials were known, with each first trial as the worst. */
async function markWorstTrials(tx: Tx, revisionId: string, { counted }: ReadRun): Promise<void> {
  const later = pickWorstTrials(counted).filter(({ trial }) => trial !== 1);
  if (later.length === 0) return;
  await tx.$executeRaw`
    UPDATE results t SET is_worst = (t.trial = worst.trial)
    FROM unnest(${later.map((one) => one.scenario_id)}::text[], ${later.map(({ trial }) => trial)}::int[])
         worst (scenario_id, trial)
    WHERE t.revision_id = ${revisionId}::uuid AND t.scenario_id = worst.scenario_id`;
}

function noteRedactions(files: readonly ManifestFile[]): Finding[] {
  const message = 'This is a copy in which credentials were masked before it was sent.';
  return files
    .filter(({ redacted }) => redacted)
    .map(({ path }) => finding('redacted', path, null, message));
}

function toRevisionColumns(run: ReadRun): Prisma.RunRevisionUpdateManyMutationInput {
  const now = new Date();
  return {
    ...toTallyColumns(run),
    planned: run.totals.planned,
    completion: run.completion,
    verification: run.verification,
    verifiedAt: now,
    settledAt: now,
    rules: RULES_VERSION,
    metrics: run.metrics,
    pins: run.pins,
    claimed: run.claimed ?? Prisma.DbNull,
  };
}
