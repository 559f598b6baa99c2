// What the terminal, the summary and the pages all say of a failure group.
import type { Analysis, FailureExample, FailureGroup } from '#protocol';
import { nameOwner } from '../gate/weigh.js';

const MAX_NAMED = 8;

/** Such as "12 failed", "new", "since commit 1a2b3c4d". None of it is evidence. */
export function noteGroup({ count, outcome, new_count: fresh, began }: FailureGroup): string[] {
  const age = fresh === count ? 'new' : fresh === 0 ? 'also in the baseline' : `${fresh} new`;
  const since = `since commit ${began?.commit.slice(0, 8)}${began?.or_earlier ? ' or earlier' : ''}`;
  return [
    `${count} ${outcome === 'failed' ? 'failed' : 'unable to verify'}`,
    ...(fresh === null ? [] : [age]),
    ...(began ? [since] : []),
  ];
}

export function nameScenarios({ scenario_ids: ids, count }: FailureGroup): string {
  const named = ids.slice(0, MAX_NAMED).join(', ');
  return count > MAX_NAMED ? `${named} and ${count - MAX_NAMED} more` : named;
}

/** A group's agent and profile are named only where the groups have several. */
export function nameGroupOwner(group: FailureGroup, all: readonly FailureGroup[]): string[] {
  const { agent, profile } = group;
  const isOnly = all.every((other) => other.agent === agent && other.profile === profile);
  return isOnly ? [] : [nameOwner({ agent, profile: profile ?? undefined })];
}

/** The parts that an example has, in the order to read them. */
export function listExample(example: FailureExample): [label: string, lines: string[]][] {
  const { asked, expected, actual, calls, call_count: total, reply, error } = example;
  const called = total > calls.length ? `Last ${calls.length} of ${total} calls` : 'Called';
  const parts = {
    Asked: asked,
    Expected: expected,
    Found: actual,
    [called]: calls,
    Said: reply,
    Error: error,
  };
  return Object.entries(parts)
    .map(([label, text]): [string, string[]] => [label, [text ?? []].flat()])
    .filter(([, lines]) => lines.length > 0);
}

/** In the form of `listExample`. */
export function listAnalysis(analysis: Analysis | null): [label: string, lines: string[]][] {
  if (!analysis) return [];
  const { hypothesis, message } = analysis;
  if (!hypothesis) return [['No hypothesis', [message ?? 'The model is being asked.']]];
  const { fault, confidence, model, cause, remedy, quotes } = hypothesis;
  return [
    [
      'Hypothesis',
      [`The ${fault} is at fault, says ${model} with ${confidence} confidence.`, cause],
    ],
    ['Remedy', [remedy]],
    ['Quotes', quotes.map(({ file, quote }) => `“${quote}” (${file})`)],
  ];
}
