import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Formats } from '#formats';
import {
  addAllToOutbox,
  addToOutbox,
  BatchJobHandler,
  Database,
  handBackJobs,
  type Job,
  Prisma,
  type Tx,
} from '#platform';
import { batches, Id, MAX_RUNS_PER_COMMIT } from '#protocol';
import { AGENTS, SMALL_TREES_WEIGHT, TreeReader, TREES, weighTree } from '#sync';
import { Assessor } from '../trials/assessor.js';
import { keyOf } from '../trials/record-assessments.js';
import { deriveRows, type Revision } from './derive-rows.js';
import { forgetVerification, lockVerifications, VERIFY_RUN } from './verify-again.js';

/** For later features. Its payload is `{ revisionId }` too. */
export const RUN_VERIFIED = 'run.verified';

/** The same, once a revision's rows have been derived anew. */
export const RUN_REGRADED = 'run.regraded';

const Payload = z.object({ revisionId: Id });

/** One transaction spans the work, so that a run's results appear all at once or not at all. */
const TIMEOUT_MS = 30 * 60_000;

interface Pending {
  id: string;
  projectId: string;
  weight: number;
}

@Injectable()
export class VerifyRunJob extends BatchJobHandler {
  readonly topic = VERIFY_RUN;
  readonly concurrency = 4;
  readonly batchSize = MAX_RUNS_PER_COMMIT;
  override readonly kind = 'verification';

  constructor(
    private readonly db: Database,
    private readonly reader: TreeReader,
    private readonly formats: Formats,
    private readonly assessor: Assessor,
  ) {
    super();
  }

  /** Small runs of one project share a transaction and their reads. */
  async handleAll(jobs: readonly [Job, ...Job[]]): Promise<void> {
    const [{ orgId }] = jobs;
    const idOf = ({ payload }: Job): string => Payload.parse(payload).revisionId;
    const pending = await this.listPending(orgId, jobs.map(idOf));
    const chosen = chooseTogether(pending);
    const left = new Set(pending.filter((one) => !chosen.includes(one)).map(({ id }) => id));
    if (left.size > 0) {
      // Before the work, or they would wait for a run that may take many minutes.
      const others = jobs.filter((job) => left.has(idOf(job)));
      await this.db.inTenant(orgId, (tx) => handBackJobs(tx, others));
    }

    const work = async (tx: Tx): Promise<void> => {
      const locked = await lockRevisions(
        tx,
        chosen.map(({ id }) => id),
      );
      const revisions = locked.filter(({ verification }) => verification === 'pending');
      const areSmall = chosen.every(isSmall);
      await this.derive(tx, revisions, { areSmall });
      await addAllToOutbox(
        tx,
        { orgId, topic: RUN_VERIFIED },
        revisions.map(({ id }) => ({ revisionId: id })),
      );
    };
    if (chosen.length > 0) await this.db.inTenant(orgId, work, TIMEOUT_MS);
  }

  /** Replaces a revision's derived rows at once. It starts no automatic job, so no judge spends again. */
  async rebuild(
    orgId: string,
    revisionId: string,
    onlyIf: Prisma.RunRevisionWhereInput = {},
  ): Promise<void> {
    const work = async (tx: Tx): Promise<void> => {
      const [revision] = await lockRevisions(tx, [revisionId]);
      if (!revision || revision.verification === 'pending') return;
      if ((await tx.runRevision.count({ where: { AND: onlyIf, id: revisionId } })) === 0) return;
      // Before any row is touched: whoever stores an opinion takes this first, and those rows next.
      await this.assessor.hold(tx, orgId);
      const digests = await listEvidenceDigests(tx, revisionId);
      await forgetVerification(tx, [revisionId]);
      await this.derive(tx, [{ ...revision, digests }], { areSmall: false });
      await addToOutbox(tx, { orgId, topic: RUN_REGRADED, payload: { revisionId } });
    };
    await this.db.inTenant(orgId, work, TIMEOUT_MS);
  }

  private derive(tx: Tx, revisions: Revision[], options: { areSmall: boolean }): Promise<void> {
    const { reader, formats, assessor } = this;
    return deriveRows({ tx, reader, formats, assessor }, revisions, options);
  }

  /** In the order of `ids`. */
  private listPending(orgId: string, ids: readonly string[]): Promise<Pending[]> {
    return this.db.query(
      orgId,
      Prisma.sql`
        SELECT id, (SELECT project_id FROM runs WHERE id = v.run_id) AS "projectId",
               ${weighTree(Prisma.sql`v.tree_id`)} AS weight
        FROM run_revisions v WHERE id = ANY (${ids}::uuid[]) AND verification = 'pending'
        ORDER BY array_position(${ids}::uuid[], id)`,
    );
  }
}

function isSmall({ weight }: Pending): boolean {
  return weight <= SMALL_TREES_WEIGHT;
}

/** The first, so that no run is passed over for ever, and the small ones of its project that fit. */
function chooseTogether([first, ...rest]: readonly Pending[]): Pending[] {
  if (!first) return [];
  const alike = rest.filter((one) => one.projectId === first.projectId && isSmall(one));
  const [chosen = []] = batches([first, ...alike], {
    maxWeight: SMALL_TREES_WEIGHT,
    weigh: ({ weight }) => weight,
  });
  return chosen;
}

async function lockRevisions(tx: Tx, ids: readonly string[]): Promise<Revision[]> {
  await lockVerifications(tx, ids);
  return tx.$queryRaw`
    SELECT v.id, v.org_id AS "orgId", v.path, v.format, v.verification::text,
           r.project_id AS "projectId", r.agent_id AS "agentId", r.local_id AS "localId",
           r.started_at AS "startedAt",
           (SELECT local_id FROM ${AGENTS} a WHERE id = r.agent_id) AS agent,
           (SELECT manifest_chunks FROM ${TREES} t WHERE id = v.tree_id) AS "manifestChunks"
    FROM run_revisions v, LATERAL (SELECT * FROM runs WHERE id = v.run_id OFFSET 0) r
    WHERE v.id = ANY (${ids}::uuid[]) ORDER BY v.id`;
}

async function listEvidenceDigests(tx: Tx, revisionId: string): Promise<Map<string, string>> {
  const rows = await tx.$queryRaw<{ scenario_id: string; trial: number; digest: string }[]>`
    SELECT scenario_id, trial, evidence_digest AS digest FROM results WHERE revision_id = ${revisionId}::uuid`;
  return new Map(rows.map((row) => [keyOf(row), row.digest]));
}
