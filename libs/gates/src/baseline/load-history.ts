import {
  type BranchHistory,
  chooseHistory,
  findFallen,
  HISTORY_TRIALS,
  type Period,
  type PooledScenario,
  type Split,
} from '#core';
import type { Tx } from '#platform';
import { listRecentRuns, type RecentRun, TrialCounter } from '#runs';
import type { DefaultBranch } from './default-branch.js';

/** A slide over more runs than this is only seen against a pinned baseline. */
const MAX_RUNS = 1000;

/** The latest period reads more runs than it should need, for scenarios that are seldom run. */
const SPARE = 3;

type Scenarios = readonly Pick<PooledScenario, 'scenario_id' | 'definition_digest'>[];

export interface HistoryQuestion {
  profile: string | null;
  scenarios: Scenarios;
  /** Of the default branch, whose runs hold the trials of scenarios that are not asked about too. */
  suiteSize: number;
  /** Only a margin needs the earlier periods, and the pin. */
  isWeighed: boolean;
}

type Count = (runs: readonly RecentRun[], spare?: number) => Promise<Period>;

/**
 * Each scenario's trials on the default branch, under its definition and this profile. Every run
 * counts, whatever the gate said of it, or the history would hold only the lucky ones.
 */
export async function loadHistory(
  tx: Tx,
  branch: DefaultBranch,
  { profile, scenarios, suiteSize, isWeighed }: HistoryQuestion,
): Promise<BranchHistory> {
  const runs: RecentRun[] = [];
  for await (const run of branch.runs()) {
    if (run.profileId === profile && run.verification !== 'contradicted') runs.push(run);
    if (runs.length === (isWeighed ? MAX_RUNS : HISTORY_TRIALS)) break;
  }
  const periodTrials = HISTORY_TRIALS * Math.max(suiteSize, scenarios.length);
  const counter = new TrialCounter(tx, scenarios);
  const count: Count = (among, spare = 1) => {
    const enough = among.slice(0, countEnough(among, spare * periodTrials));
    const revisionIds = enough.map((run) => run.revisionId);
    return counter.countLatest(revisionIds, HISTORY_TRIALS);
  };
  const latest = await count(runs, SPARE);
  if (!isWeighed) return { period: 'latest', scenarios: latest };

  const pinned = await findPinned(tx, branch, runs);
  if (pinned?.run.profileId === profile) {
    // A scenario that was added or changed after the pin has its latest trials.
    const frozen = await countPinned(count, pinned);
    return { period: 'pinned', scenarios: new Map([...latest, ...frozen]) };
  }

  const splits: Split[] = [];
  const latestRuns = countEnough(runs, periodTrials);
  for (const at of listSplitPlaces(runs, periodTrials)) {
    const since = at < latestRuns ? await count(runs.slice(0, at)) : latest;
    splits.push({ before: await count(runs.slice(at)), since });
  }
  const earlier = splits.map(({ before }) => before);
  const { history, isEarlier } = chooseHistory(latest, earlier);
  return {
    period: isEarlier ? 'earlier' : 'latest',
    scenarios: new Map([...history, ...findFallen(splits)]),
  };
}

/** A pin on a run that is clearly worse than those before it accepts that loss. */
async function countPinned(count: Count, pinned: Pinned): Promise<Period> {
  const [own, before] = [await count(pinned.own), await count(pinned.before)];
  if (chooseHistory(own, [before]).isEarlier) return own;
  const fallen = findFallen([{ before, since: own }]);
  const all = await count([...pinned.own, ...pinned.before], SPARE);
  return new Map([...all, ...[...own].filter(([id]) => fallen.has(id))]);
}

/** How many of these runs it takes to have so many trials. */
function countEnough(runs: readonly RecentRun[], trials: number): number {
  let left = trials;
  const last = runs.findIndex((run) => (left -= run.decidedTrials) <= 0);
  return last < 0 ? runs.length : last + 1;
}

/** Each twice as far back as the one before, and then where the oldest period starts. */
function listSplitPlaces(runs: readonly RecentRun[], periodTrials: number): number[] {
  const places = new Set<number>();
  for (let at = 1; at < runs.length; at *= 2) places.add(at);
  const oldest = runs.length - countEnough(runs.toReversed(), periodTrials);
  // A young branch is all one period, so its first run stands for the oldest.
  if (runs.length > 1) places.add(oldest > 0 ? oldest : runs.length - 1);
  return [...places];
}

interface Pinned {
  run: RecentRun;
  own: RecentRun[];
  before: RecentRun[];
}

/** The pinned run with the others of its commit, and the runs before it. None came after the pin. */
async function findPinned(
  tx: Tx,
  { agent }: DefaultBranch,
  runs: readonly RecentRun[],
): Promise<Pinned | null> {
  const pin = await tx.pinnedBaseline.findUnique({ where: { agentId: agent.id } });
  if (!pin) return null;
  const [run] = await listRecentRuns(tx, agent.id, { revisionId: pin.revisionId });
  if (!run) return null;
  const known = runs.filter(({ id, uploadedAt }) => id !== run.id && uploadedAt <= pin.pinnedAt);
  const isOwn = ({ commit }: RecentRun): boolean => commit !== null && commit === run.commit;
  const before = known.filter((other) => !isOwn(other) && other.startedAt <= run.startedAt);
  return { run, own: [run, ...known.filter(isOwn)], before };
}
