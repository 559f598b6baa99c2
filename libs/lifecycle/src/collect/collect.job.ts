import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  addToOutbox,
  type Continuation,
  Database,
  type Job,
  JobHandler,
  removeCopiesOfJob,
  type Tx,
} from '#platform';
import { Count, Id } from '#protocol';
import type { ProjectScope } from '#sync';
import { type CollectionTerms, Collector, GRACE_SECONDS } from './collector.js';

const COLLECT = 'lifecycle.collect';
const AGAIN: Continuation = { againInMs: 5000 };
/** A job that an earlier release queued has no `isRequested`. */
const Payload = z.object({
  projectId: Id,
  graceSeconds: Count,
  isRequested: z.boolean().default(false),
});

export function queueCollection(
  tx: Tx,
  { id: projectId, orgId }: ProjectScope,
  terms: CollectionTerms = { graceSeconds: GRACE_SECONDS, isRequested: false },
): Promise<void> {
  return addToOutbox(tx, { orgId, topic: COLLECT, payload: { projectId, ...terms } });
}

@Injectable()
export class CollectJob extends JobHandler {
  readonly topic = COLLECT;
  readonly concurrency = 2;

  constructor(
    private readonly db: Database,
    private readonly collector: Collector,
  ) {
    super();
  }

  async handle({ id, orgId, payload, signal }: Job): Promise<Continuation | undefined> {
    const wanted = Payload.parse(payload);
    // Each deletion queues one, and this one does the work of all those that have not begun.
    await this.db.inTenant(orgId, (tx) =>
      removeCopiesOfJob(tx, { id, topic: COLLECT, payload: wanted }),
    );
    const project = { id: wanted.projectId, orgId };
    const { done } = await this.collector.collect(project, wanted, signal);
    return done ? undefined : AGAIN;
  }
}
