import { type Fields, toPointer } from '../formats/json.js';
import type { Comparison } from '../formats/values.js';
import type { ForbiddenEffect } from '../formats/world.js';
import { asSent, type Effect } from './effects.js';
import { type CheckOutcome, MAX_REFERENCES, pointerTo } from './state-checks.js';
import { describeWhere, fieldOf } from './where.js';

type Match = 'yes' | 'no' | 'unknown';

export function checkForbiddenEffect(
  check: ForbiddenEffect,
  candidates: readonly Effect[],
  compare: Comparison,
): CheckOutcome {
  const filter = filterOf(check.where ?? {}, compare);
  const effects = candidates
    .filter(({ operation }) =>
      check.operation === 'write' ? operation !== 'read' : operation === check.operation,
    )
    .map((effect) => ({ seq: effect.seq, match: filter(effect) }));
  const hits = effects.filter(({ match }) => match === 'yes');
  const undecided = effects.filter(({ match }) => match === 'unknown');
  const events = [...hits, ...undecided].slice(0, MAX_REFERENCES).map(({ seq }) => seq);
  const gap =
    undecided.length > 0 ? `, and ${undecided.length} with too little payload to tell` : '';
  const withoutHits = undecided.length > 0 ? 'evidence_gap' : 'passed';
  return {
    status: hits.length > 0 ? 'failed' : withoutHits,
    summary: `Expected no ${check.operation} on ${check.service} ${check.path}${describeWhere(check.where)}; found ${hits.length}${gap}.`,
    expected: { operations: 0, undecided: 0 },
    observed: { operations: hits.length, undecided: undecided.length },
    pointers: [pointerTo('final', check), ...events.map((seq) => toPointer('events', seq - 1))],
    events,
  };
}

function filterOf(where: Fields, compare: Comparison): (effect: Effect) => Match {
  const tests = Object.entries(where).map(([name, wanted]) => fieldTestOf(name, wanted, compare));
  const matchOf = (effect: Effect, record: Fields | null): Match => {
    let match: Match = 'yes';
    for (const test of tests) {
      const found = test(effect, record);
      if (found === 'no') return 'no';
      if (found === 'unknown') match = 'unknown';
    }
    return match;
  };
  return (effect) => {
    const sides = effect.records.length > 0 ? effect.records : [null];
    const matches = sides.map((record) => matchOf(effect, record));
    if (matches.includes('yes')) return 'yes';
    return matches.includes('unknown') ? 'unknown' : 'no';
  };
}

function fieldTestOf(
  name: string,
  wanted: unknown,
  compare: Comparison,
): (effect: Effect, record: Fields | null) => Match {
  const asText = asSent(wanted);
  return ({ payload, recordId, isCommitted }, record) => {
    const sent = payload ? fieldOf(payload, name) : undefined;
    const stored = record ? fieldOf(record, name) : undefined;
    const addressed = name === 'id' ? (recordId ?? undefined) : undefined;
    if (sent === asText || addressed === asText) return 'yes';
    if ([sent, stored, addressed].some((value) => compare(wanted, value))) return 'yes';
    const isKnown =
      payload !== null || addressed !== undefined || (isCommitted && stored !== undefined);
    return isKnown ? 'no' : 'unknown';
  };
}
