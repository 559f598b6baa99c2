import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { SearchTerms } from '#core';
import {
  bulkInsert,
  type Continuation,
  Database,
  type Job,
  JobHandler,
  Prisma,
  removeCopiesOfJob,
} from '#platform';
import { batches, Id, MIB, sumBy } from '#protocol';
import { TrialReader } from '../trials/trial-reader.js';
import { advance, findWaiting, INDEX_RUNS, setApart, type WaitingRevision } from './backlog.js';
import { readPassages, type TrialPassages } from './read-passages.js';

const Payload = z.object({ revisionId: Id.optional() });

const TURN_MS = 3000;
const SCENARIOS_A_BATCH = 500;
const BYTES_A_BATCH = 8 * MIB;

interface ListedScenario {
  id: string;
  trials: number;
  bytes: number;
}

/** Works through an org's backlog, a batch to a transaction. No lock is held while files are read. */
@Injectable()
export class IndexRunsJob extends JobHandler {
  readonly topic = INDEX_RUNS;
  readonly concurrency = 2;
  override readonly orgConcurrency = 1;
  override readonly kind = 'background';

  constructor(
    private readonly db: Database,
    private readonly reader: TrialReader,
  ) {
    super();
  }

  async handle({ id, orgId, payload, signal }: Job): Promise<Continuation | undefined> {
    const { revisionId } = Payload.parse(payload);
    if (revisionId === undefined) {
      await this.db.inTenant(orgId, (tx) =>
        removeCopiesOfJob(tx, { id, topic: INDEX_RUNS, payload: {} }),
      );
    }
    const endsAt = Date.now() + TURN_MS;
    const isOver = (): boolean => signal.aborted || Date.now() > endsAt;
    while (!isOver()) {
      const waiting = await findWaiting(this.db, orgId, revisionId);
      if (!waiting) return undefined;
      try {
        await this.index(waiting, isOver);
      } catch (error) {
        if (revisionId !== undefined) throw error;
        await this.db.inTenant(orgId, (tx) => setApart(tx, waiting));
      }
    }
    return { againInMs: 0 };
  }

  private async index(waiting: WaitingRevision, isOver: () => boolean): Promise<void> {
    const left = waiting.isLatest ? await this.listLeft(waiting) : [];
    const total = waiting.done + sumBy(left, ({ trials }) => trials);
    if (left.length === 0) await this.store(waiting, [], null);

    let { done } = waiting;
    for (const batch of batches(left, {
      maxItems: SCENARIOS_A_BATCH,
      maxWeight: BYTES_A_BATCH,
      weigh: ({ bytes }) => bytes,
    })) {
      const ids = batch.map(({ id }) => id);
      const trials = await readPassages(this.db, this.reader, waiting, ids);
      const next = done + sumBy(batch, (scenario) => scenario.trials);
      const isStored = await this.store({ ...waiting, done }, trials, next < total ? next : null);
      if (!isStored || isOver()) return;
      done = next;
    }
  }

  /** In the order of their files, so that a batch is a few reads. */
  private listLeft({ orgId, id, done }: WaitingRevision): Promise<ListedScenario[]> {
    return this.db.query(
      orgId,
      Prisma.sql`
        SELECT id, trials, bytes FROM (
          SELECT scenario_id AS id, count(*)::int AS trials,
                 sum(prompt_bytes + coalesce(ends - starts, 0)) AS bytes,
                 sum(count(*)) OVER (ORDER BY min(path), min(starts), scenario_id) AS through
          FROM (SELECT scenario_id, prompt_bytes, files #>> '{0,path}' AS path,
                       (files #>> '{0,record,start}')::float8 AS starts,
                       (files #>> '{0,record,end}')::float8 AS ends
                FROM results WHERE revision_id = ${id}) t
          GROUP BY scenario_id) s
        WHERE through > ${done} ORDER BY through`,
    );
  }

  private store(
    waiting: WaitingRevision,
    trials: readonly TrialPassages[],
    done: number | null,
  ): Promise<boolean> {
    const { orgId, id, projectId, runId, agentId, branch } = waiting;
    const terms = new SearchTerms(projectId);
    const rows = trials.map((trial, index) => ({
      ...trial,
      org_id: orgId,
      project_id: projectId,
      revision_id: id,
      started_at: waiting.startedAt,
      place: -(waiting.done + index),
      terms: terms.ofTexts(
        trial.passages.map(([, text]) => text),
        { agent: agentId, run: runId, scenario: trial.scenario_id, branch },
      ),
    }));
    return this.db.inTenant(orgId, async (tx) => {
      if (!(await advance(tx, waiting, done))) return false;
      await bulkInsert(tx, 'search_texts', rows);
      if (done === null && waiting.number > 1) {
        // Only a run's latest revision is searched.
        await tx.$executeRaw`
          DELETE FROM search_texts WHERE revision_id = ANY (ARRAY(
            SELECT id FROM run_revisions WHERE run_id = ${runId}::uuid AND number < ${waiting.number}))`;
      }
      return true;
    });
  }
}
