import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { SearchTerms } from '#core';
import {
  bulkInsert,
  type Continuation,
  Database,
  freeCopiesOf,
  type Job,
  JobHandler,
  Prisma,
  removeCopiesOfJob,
} from '#platform';
import { batches, groupBy, Id, MIB, mustGet, sumBy } from '#protocol';
import { TrialReader } from '../trials/trial-reader.js';
import { advance, findWaiting, INDEX_RUNS, setApart, type WaitingRevision } from './backlog.js';
import { readPassages, type TrialPassages } from './read-passages.js';

const Payload = z.object({ revisionId: Id.optional() });

const TURN_MS = 3000;
const RUNS_A_BATCH = 100;
const SCENARIOS_A_BATCH = 500;
const BYTES_A_BATCH = 2 * MIB;

interface Step {
  waiting: WaitingRevision;
  trials: readonly TrialPassages[];
  /** How many of its trials are indexed with these, or null for all. */
  next: number | null;
}

interface ListedScenario {
  revision_id: string;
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
    let most = RUNS_A_BATCH;
    while (!isOver()) {
      const [first, ...rest] = await findWaiting(this.db, orgId, revisionId, most);
      if (!first) return undefined;
      const group = groupWith(first, rest);
      const isStored = await this.index(orgId, group, isOver).catch(async (error: unknown) => {
        if (revisionId !== undefined) throw error;
        if (group.length === 1) await this.db.inTenant(orgId, (tx) => setApart(tx, first));
        return false;
      });
      // One at a time, a run that is damaged or locked holds up no other.
      if (!isStored) most = 1;
    }
    return { againInMs: 0 };
  }

  private async index(
    orgId: string,
    group: readonly WaitingRevision[],
    isOver: () => boolean,
  ): Promise<boolean> {
    const left = await this.listLeft(
      orgId,
      group.filter(({ isLatest }) => isLatest),
    );
    const leftOf = groupBy(left, (scenario) => scenario.revision_id);
    const empty = group.filter(({ id }) => !leftOf.has(id));
    const ends = empty.map((waiting) => ({ waiting, trials: [], next: null }));
    if (ends.length > 0 && !(await this.store(orgId, ends))) return false;

    const progress = new Map(group.map((waiting) => [waiting.id, waiting]));
    for (const batch of batches(left, {
      maxItems: SCENARIOS_A_BATCH,
      maxWeight: BYTES_A_BATCH,
      weigh: ({ bytes }) => bytes,
    })) {
      const read = await readPassages(this.db, this.reader, orgId, batch);
      const trialsOf = groupBy(read, (trial) => trial.revision_id);
      const steps: Step[] = [];
      for (const [id, scenarios] of groupBy(batch, (scenario) => scenario.revision_id)) {
        const waiting = mustGet(progress, id);
        const done = waiting.done + sumBy(scenarios, ({ trials }) => trials);
        const isEnd = scenarios.at(-1) === mustGet(leftOf, id).at(-1);
        steps.push({ waiting, trials: trialsOf.get(id) ?? [], next: isEnd ? null : done });
        progress.set(id, { ...waiting, done });
      }
      if (!(await this.store(orgId, steps))) return false;
      if (isOver()) break;
    }
    // A large run is read over many turns, whose spent copies would pile up.
    freeCopiesOf([{ size: sumBy(left, ({ bytes }) => bytes) }]);
    return true;
  }

  /** In the order of their files, so that a batch is a few reads. */
  private listLeft(orgId: string, group: readonly WaitingRevision[]): Promise<ListedScenario[]> {
    return this.db.query(
      orgId,
      Prisma.sql`
        SELECT waiting.revision_id, id, trials, bytes
        FROM unnest(${group.map(({ id }) => id)}::uuid[], ${group.map(({ done }) => done)}::int[])
             waiting (revision_id, done),
        LATERAL (
          SELECT scenario_id AS id, count(*)::int AS trials,
                 sum(prompt_bytes + coalesce(ends - starts, 0)) AS bytes,
                 sum(count(*)) OVER (ORDER BY min(path), min(starts), scenario_id) AS through
          FROM (SELECT scenario_id, prompt_bytes, files #>> '{0,path}' AS path,
                       (files #>> '{0,record,start}')::float8 AS starts,
                       (files #>> '{0,record,end}')::float8 AS ends
                FROM results WHERE revision_id = waiting.revision_id) t
          GROUP BY scenario_id) s
        WHERE through > waiting.done ORDER BY waiting.revision_id DESC, through`,
    );
  }

  private store(orgId: string, steps: readonly Step[]): Promise<boolean> {
    const rows = steps.flatMap(toRows);
    return this.db.inTenant(orgId, async (tx) => {
      if (!(await advance(tx, steps))) return false;
      await bulkInsert(tx, 'search_texts', rows);
      for (const { waiting, next } of steps) {
        if (next !== null || waiting.number === 1) continue;
        // Only a run's latest revision is searched.
        await tx.$executeRaw`
          DELETE FROM search_texts WHERE revision_id = ANY (ARRAY(
            SELECT id FROM run_revisions WHERE run_id = ${waiting.runId}::uuid AND number < ${waiting.number}))`;
      }
      return true;
    });
  }
}

/** New, small runs of one project share their queries and reads. */
function groupWith(first: WaitingRevision, rest: readonly WaitingRevision[]): WaitingRevision[] {
  if (first.number > 1) return [first];
  const alike = rest.filter(
    ({ projectId, number }) => projectId === first.projectId && number === 1,
  );
  const [group = []] = batches([first, ...alike], {
    maxWeight: SCENARIOS_A_BATCH,
    weigh: ({ planned }) => planned,
  });
  return group;
}

function toRows({ waiting, trials }: Step): object[] {
  const { orgId, projectId, runId, agentId, branch } = waiting;
  const terms = new SearchTerms(projectId);
  return trials.map((trial, index) => ({
    ...trial,
    org_id: orgId,
    project_id: projectId,
    started_at: waiting.startedAt,
    place: -(waiting.done + index),
    terms: terms.ofTexts(
      trial.passages.map(([, text]) => text),
      { agent: agentId, run: runId, scenario: trial.scenario_id, branch },
    ),
  }));
}
