import {
  Exchange,
  type FailureExample,
  type FailureGroup,
  MAX_FAILURE_GROUPS,
  MAX_GROUP_SCENARIOS,
  type Mismatch,
  sumBy,
} from '#protocol';
import { shorten } from '../text/shorten.js';
import { type Cluster, type Failure, groupFailures } from './group-failures.js';
import { isSpecificCheck } from './mismatch.js';

const MAX_SUMMARY_LENGTH = 200;
const MAX_TITLE_LENGTH = 200;
const NO_EXCHANGE: Exchange = { asked: null, calls: [], call_count: 0, reply: null, error: null };

/** The texts of a group's example. */
export interface ExampleTrial extends Pick<
  FailureExample,
  'run_id' | 'revision' | 'trial' | 'title'
> {
  mismatch: Mismatch | null;
  exchange: Exchange | null;
}

export function listClusters<F extends Failure>(
  failures: readonly F[],
): { listed: Cluster<F>[]; unlisted: number } {
  const all = groupFailures(failures);
  return {
    listed: all.slice(0, MAX_FAILURE_GROUPS),
    unlisted: sumBy(all.slice(MAX_FAILURE_GROUPS), ({ members }) => members.length),
  };
}

/** With nothing known of earlier runs, and no word from a model. */
export function presentGroup(cluster: Cluster, shown: ExampleTrial): FailureGroup {
  const { agent, profile, outcome, check, scenario_id } = cluster.example;
  const example: FailureExample = {
    run_id: shown.run_id,
    revision: shown.revision,
    scenario_id,
    trial: shown.trial,
    title: shown.title && shorten(shown.title, MAX_TITLE_LENGTH),
    expected: shown.mismatch?.expected ?? null,
    actual: shown.mismatch?.actual ?? null,
    ...Exchange.parse(shown.exchange ?? NO_EXCHANGE),
  };
  const alarm = check === 'attack' && outcome === 'failed' ? 'The attack succeeded. ' : '';
  return {
    id: cluster.id,
    agent,
    profile,
    outcome,
    check,
    summary: shorten(alarm + summarise(cluster, example), MAX_SUMMARY_LENGTH),
    count: cluster.members.length,
    scenario_ids: cluster.members.slice(0, MAX_GROUP_SCENARIOS).map((one) => one.scenario_id),
    example,
    new_count: null,
    began: null,
    analysis: null,
  };
}

function summarise({ isAlike, members, example: first }: Cluster, example: FailureExample): string {
  const { expected, actual, reply, error } = example;
  const found = actual ?? expected ?? 'No reason is given.';
  const isSpecific = isSpecificCheck(first.check);
  // A banned call or a forbidden string fails a trial even if the agent then broke off.
  const deed = isSpecific && first.outcome === 'failed' ? `${found} ` : '';
  if (isAlike && error) return `${deed}The agent broke off: ${error}`;
  if (first.outcome === 'unverifiable') return found;
  if (isAlike && reply) return `${deed}The agent said “${reply}”`;
  if (isAlike) return found;

  const missed = isSpecific ? `Found: ${found}` : `Not met: ${expected ?? found}`;
  const hasSameTool = members.every(({ lastTool }) => lastTool === first.lastTool);
  if (first.check === 'calls' || !hasSameTool || !reply) return missed;
  return `${first.lastTool ? `The last call was ${first.lastTool}` : 'No call is recorded'}. ${missed}`;
}
