import type { BatchJobHandler, Continuation, Job, JobKind } from './job-handler.js';

/** The handlers of a topic, with the limits that suit them all. */
export interface Topic {
  name: string;
  subscribers: readonly BatchJobHandler[];
  concurrency: number;
  orgConcurrency: number;
  batchSize: number;
  kind: JobKind;
}

export function describeTopic(name: string, subscribers: readonly BatchJobHandler[]): Topic {
  const least = (limit: 'concurrency' | 'orgConcurrency' | 'batchSize'): number =>
    Math.min(...subscribers.map((one) => one[limit]));
  const has = (kind: JobKind): boolean => subscribers.some((one) => one.kind === kind);
  return {
    name,
    subscribers,
    concurrency: least('concurrency'),
    orgConcurrency: least('orgConcurrency'),
    batchSize: least('batchSize'),
    kind: (['verification', 'ordinary'] as const).find(has) ?? 'background',
  };
}

/** How many of all workers' slots one org may fill. The rest stay free for other orgs. */
export function slotsOfOneOrg({ concurrency, orgConcurrency }: Topic, workers: number): number {
  return Math.min(orgConcurrency, Math.max(1, Math.floor(concurrency * 0.75)) * workers);
}

/**
 * Gives jobs to every subscriber of their topic. One that fails does not hold the others back, but
 * the jobs are then tried again for all of them, so each must treat finished work as a no-op.
 */
export async function runSubscribers(
  subscribers: readonly BatchJobHandler[],
  jobs: readonly [Job, ...Job[]],
): Promise<Continuation | undefined> {
  const outcomes = await Promise.allSettled(subscribers.map(async (one) => one.handleAll(jobs)));
  const asked = outcomes.flatMap((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value ? [outcome.value.againInMs] : [];
  });
  return asked.length > 0 ? { againInMs: Math.min(...asked) } : undefined;
}
