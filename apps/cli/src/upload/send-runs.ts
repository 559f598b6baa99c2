import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  batches,
  type GitRef,
  type Limits,
  MAX_RUNS_PER_COMMIT,
  MIB,
  type RunCommitted,
  RunsCommitted,
  zip,
} from '#protocol';
import type { Output } from '../output/output.js';
import type { HostedProject } from '../server/hosted-project.js';
import { manifestSize } from '../workspace/local-tree.js';
import type { SyncMemory } from '../workspace/sync-memory.js';
import { type HashedRun, lookUpRuns, type ScannedRun } from './owed-runs.js';
import type { Uploader } from './uploader.js';

/** About 2,000 files: each commit keeps its progress, and lets verification start on it. */
const COMMIT_MANIFEST_BYTES = MIB / 4;
const FIRST_BATCH_DIVISOR = 4;

export interface RunSender {
  project: HostedProject;
  limits: Limits;
  memory: SyncMemory;
  uploader: Uploader;
  git: GitRef | null;
  /** False keeps automatic judging from what is sent. */
  autoJudge?: boolean;
  out: Output;
}

export interface SentRuns {
  /** Those that made a new run or a new revision. */
  uploaded: RunCommitted[];
  /** The hosted ids of those that the server already had. */
  alreadyStored: string[];
  /** How many the server has deleted, and does not take again. */
  deleted: number;
}

export function nothingSent(): SentRuns {
  return { uploaded: [], alreadyStored: [], deleted: 0 };
}

/** `runs` may scan as it is read, so that the server is at work long before the last is hashed. */
export async function sendRuns(
  sender: RunSender,
  runs: Iterable<ScannedRun>,
  sent = nothingSent(),
): Promise<SentRuns> {
  const { memory, limits } = sender;
  const maxWeight = Math.min(COMMIT_MANIFEST_BYTES, limits.max_manifest_bytes);
  let weighed = 0;
  const weigh = ({ tree }: ScannedRun): number => {
    const size = manifestSize(tree);
    weighed += size;
    // The server has nothing to do until the first batch, so that one is small.
    return weighed <= maxWeight / FIRST_BATCH_DIVISOR ? size * FIRST_BATCH_DIVISOR : size;
  };
  const rest = batches(runs, { maxItems: MAX_RUNS_PER_COMMIT, maxWeight, weigh });
  const uploadNext = async (): Promise<ScannedRun[] | null> => {
    // Scanning blocks the process, so the commit beside it is let out first.
    await nextTurn();
    const next = rest.next();
    return next.done ? null : uploadOwed(sender, sent, next.value);
  };
  try {
    // Each batch is committed while the next is uploaded, and so in order.
    let ready = await uploadNext();
    while (ready) {
      const steps = [uploadNext(), commit(sender, sent, ready)] as const;
      // If one fails, what the other achieves must still be reported and remembered.
      await Promise.allSettled(steps);
      [ready] = await Promise.all(steps);
    }
  } finally {
    await memory.save();
  }
  return sent;
}

/** Returns the runs that the server lacks, and counts the others in `sent`. */
export async function findOwed<Run extends HashedRun>(
  sender: RunSender,
  sent: SentRuns,
  runs: readonly Run[],
): Promise<Run[]> {
  const owed = [];
  for (const run of await lookUpRuns(sender.project, sender.memory, runs)) {
    const { id, state, deleted } = run.onServer;
    if (deleted) sent.deleted++;
    else if (id === null) owed.push(run);
    else noteStored(sender, sent, run, { id, state });
  }
  return owed;
}

/** Returns the runs that are now ready to commit. */
async function uploadOwed(
  sender: RunSender,
  sent: SentRuns,
  runs: readonly ScannedRun[],
): Promise<ScannedRun[]> {
  const owed = await findOwed(sender, sent, runs);
  if (owed.length === 0) return [];
  return sender.uploader.upload(owed.map((run) => ({ ...run, trees: [run.tree] })));
}

async function commit(
  sender: RunSender,
  sent: SentRuns,
  runs: readonly ScannedRun[],
): Promise<void> {
  if (runs.length === 0) return;
  const { memory, uploader, out } = sender;
  const parcels = runs.map(({ path, tree }) => ({ path, trees: [tree] }));
  const answers = await uploader.commit(parcels, () => requestCommit(sender, runs));
  for (const [run, committed] of zip(runs, answers)) {
    const { id, outcome } = committed;
    if (committed.deleted) {
      sent.deleted++;
      continue;
    }
    if (outcome === 'current' || outcome === 'superseded') {
      noteStored(sender, sent, run, { id, state: outcome });
      continue;
    }
    remember(memory, run);
    sent.uploaded.push(committed);
    out.event('run_uploaded', { ...committed, agent: run.agent });
    if (committed.reused_local_id) {
      const message = `Another run of this agent has the id ${committed.local_id} and another "created". Both are kept.`;
      out.warn({ path: run.path, code: 'reused_local_id', message });
    }
  }
}

async function requestCommit(
  { project, memory, uploader, git, autoJudge }: RunSender,
  runs: readonly ScannedRun[],
): Promise<RunCommitted[]> {
  const uploads = runs.map(({ path, tree, tested }) => ({
    path,
    tested,
    tree: uploader.refOf(tree),
    base: memory.data.runs[path] ?? null,
  }));
  let repeats = 0;
  const answer = await project.server.call(RunsCommitted, {
    method: 'POST',
    path: project.path('/sync/runs'),
    body: { git, runs: uploads, auto_judge: autoJudge },
    onRetry: () => repeats++,
  });
  return repeats === 0 ? answer.runs : answer.runs.map(asFirstAnswered);
}

/** A retry may find the run stored: the first request succeeded but its reply was lost. It counts as uploaded. */
function asFirstAnswered(run: RunCommitted): RunCommitted {
  if (run.outcome !== 'current') return run;
  return { ...run, outcome: run.revision === 1 ? 'created' : 'revised' };
}

function noteStored(
  { memory, out }: RunSender,
  sent: SentRuns,
  run: HashedRun,
  stored: { id: string; state: string },
): void {
  remember(memory, run);
  sent.alreadyStored.push(stored.id);
  if (stored.state !== 'superseded') return;
  const message =
    'The server has this content, and a later revision of the run. `rookery pull --runs` gets it.';
  out.warn({ path: run.path, code: 'superseded', message });
}

function remember(memory: SyncMemory, { path, tree }: HashedRun): void {
  memory.data.runs[path] = memory.sentDigest(tree.ref.digest);
}
