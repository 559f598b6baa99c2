import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { addToOutbox, type Continuation, type Job, JobHandler, type Tx } from '#platform';
import { Id } from '#protocol';
import type { ProjectScope } from '#sync';
import { DAY_MS } from '../time.js';
import { PackSweeper } from './pack-sweeper.js';

const DROP_PROJECT = 'lifecycle.drop_project';
const Payload = z.object({ projectId: Id });

/** Twice, since an upload that was under way may write its pack after the first. */
export async function queueDropOfPacks(tx: Tx, { id, orgId }: ProjectScope): Promise<void> {
  const job = { orgId, topic: DROP_PROJECT, payload: { projectId: id } };
  await addToOutbox(tx, job);
  await addToOutbox(tx, { ...job, dueAt: new Date(Date.now() + DAY_MS) });
}

@Injectable()
export class DropProjectJob extends JobHandler {
  readonly topic = DROP_PROJECT;
  readonly concurrency = 2;

  constructor(private readonly packs: PackSweeper) {
    super();
  }

  async handle({ orgId, payload }: Job): Promise<Continuation | undefined> {
    const done = await this.packs.dropProject({ id: Payload.parse(payload).projectId, orgId });
    return done ? undefined : { againInMs: 30_000 };
  }
}
