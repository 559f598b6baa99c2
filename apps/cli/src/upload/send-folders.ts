import type { Warning } from '#protocol';
import type { LocalRun } from '../workspace/local-runs.js';
import type { OriginOf } from '../workspace/run-origins.js';
import type { StatCache } from '../workspace/stat-cache.js';
import { TreeScanner } from '../workspace/tree-scanner.js';
import { walk, warningsAt } from '../workspace/walk.js';
import type { HeldTrees } from './held-trees.js';
import type { HashedRun, ScannedRun } from './owed-runs.js';
import { findOwed, nothingSent, type RunSender, sendRuns, type SentRuns } from './send-runs.js';

interface FolderSender extends RunSender {
  held: HeldTrees;
  stats: StatCache;
  originOf: OriginOf;
}

/** The server is asked about every run. One is read unless it is both unchanged and known there. */
export async function sendFolders(
  sender: FolderSender,
  runs: readonly LocalRun[],
): Promise<SentRuns> {
  const sent = nothingSent();
  const unchanged = runs.flatMap((run) => recall(sender.stats, run) ?? []);
  const done = new Map(unchanged.map(({ folder, warnings }) => [folder, warnings]));
  for (const { folder } of await findOwed(sender, sent, unchanged)) done.delete(folder);
  for (const warning of [...done.values()].flat()) sender.out.warn(warning);
  const rest = runs.filter(({ folder }) => !done.has(folder));
  return sendRuns(sender, scan(sender, rest), sent);
}

function recall(stats: StatCache, run: LocalRun): (HashedRun & { warnings: Warning[] }) | null {
  if (!stats.has(run.path)) return null;
  try {
    const walked = walk(run.folder, { inRun: true });
    const digest = stats.recall(run.path, walked);
    if (digest === null) return null;
    return { ...run, tree: { ref: { digest } }, warnings: warningsAt(run.path, walked) };
  } catch {
    // The scan meets the same error, and holds the run back with it.
    return null;
  }
}

function* scan(
  { limits, out, held, stats, originOf }: FolderSender,
  runs: readonly LocalRun[],
): Generator<ScannedRun> {
  const scanner = new TreeScanner(limits, out);
  for (const run of runs.map((one) => ({ ...one, tested: originOf(one) }))) {
    const tree = held.attempt(run.path, () => scanner.scanRun(run, stats));
    if (tree) yield { ...run, tree };
  }
}
