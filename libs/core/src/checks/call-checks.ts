import {
  asFields,
  asKeyword,
  asName,
  asNumber,
  asTexts,
  type Fields,
  isAbsent,
} from '../records/fields.js';
import { decided, type Ruling, shown, unverified } from './ruling.js';
import { carries, findSlippedKey } from './call-arguments.js';
import { describeClosest, showValue } from './call-difference.js';
import { type CallRecord, type Observation, parseRaw } from './observation.js';

const MAX_TOOLS_NAMED = 5;

interface Expectation {
  tool: string;
  least: number;
  most: number;
  /** Null when any arguments will do. */
  wanted: Fields | null;
  /** Keys of the scenario itself, which end up among the arguments when indented too far. */
  scenarioKeys: string[];
}

interface Tally {
  file: string;
  count: number;
  isWhole: boolean;
  /** A key of a ban that looks like a slip, beside a call that the ban would otherwise let by. */
  slippedKey: string | undefined;
}

export function checkCalls(params: Fields, seen: Observation): Ruling {
  const expected = readExpectation(params);
  if (typeof expected === 'string') return unverified('invalid_check', expected);
  const { tool, least, most } = expected;

  // Hooks repeat calls under several phases, so records are compared, never added up.
  const tallies = seen.observed.callRecords.map((record) => tally(record, expected));
  const count = Math.max(0, ...tallies.map((counted) => counted.count));
  const isSettled = count > most || (count >= least && most === Infinity);
  if (!isSettled && !tallies.some(({ isWhole }) => isWhole)) {
    const explanation = `Not every call of the agent was recorded, so those of ${shown(tool)} cannot be counted.`;
    return unverified('not_observable', explanation);
  }
  const slippedKey = tallies.find((counted) => counted.slippedKey)?.slippedKey;
  if (!isSettled && slippedKey) {
    const explanation = `${shown(tool)} was called, with no argument ${shown(slippedKey)}. Check that key's spelling and indentation.`;
    return unverified('invalid_check', explanation);
  }
  const file = tallies.find((counted) => counted.count === count)?.file;
  const citations = count > 0 ? seen.cite(`"${tool}"`, '"calls"', file) : [];
  const hasPassed = count >= least && count <= most;
  const explanation = hasPassed
    ? `${describeCount(expected, count)}.`
    : explainMiss(expected, count, seen.observed.callRecords);
  return decided(hasPassed, explanation, citations);
}

function describeCount({ tool, wanted }: Expectation, count: number): string {
  return `${shown(tool)} was called ${describeTimes(count)}${wanted ? ' with those arguments' : ''}`;
}

function describeTimes(count: number): string {
  return count === 1 ? 'once' : `${count} times`;
}

/** What the agent called, beside what was expected. */
function explainMiss(expected: Expectation, count: number, records: readonly CallRecord[]): string {
  const { tool, wanted, least, most } = expected;
  const calls = records
    .flatMap((record) => record.calls)
    .map(asFields)
    .filter((call) => call !== null);
  const sent = calls
    .filter(({ name }) => asName(name) === tool)
    .map((call) => asFields(parseRaw(call.arguments)))
    .filter((given) => given !== null);
  if (most === 0) {
    const banned = sent.find((given) => carries(given, wanted ?? {}, true));
    const what = banned && Object.keys(banned).length > 0 ? ` with ${showValue(banned)}` : '';
    return `${shown(tool)} was called ${describeTimes(count)}${what}, expected never.`;
  }
  if (count > 0) return `${describeCount(expected, count)}, expected ${describeTimes(least)}.`;
  if (wanted && sent.length > 0) return `${shown(tool)} was sent ${describeClosest(sent, wanted)}.`;

  const others = [...new Set(calls.flatMap(({ name }) => asName(name) ?? []))];
  const named = others.slice(0, MAX_TOOLS_NAMED).map(shown).join(', ');
  const more = others.length > MAX_TOOLS_NAMED ? ' and others' : '';
  return `${shown(tool)} was never called. The agent called ${named || 'no tool'}${more}.`;
}

/** Whether any matching call at all fails the check. */
export function isBan(params: Fields): boolean {
  return asKeyword(params.expect)?.replace('_', '') === 'notcalled' || asNumber(params.times) === 0;
}

/** A string says what is wrong with it. */
function readExpectation(params: Fields): Expectation | string {
  const tool = asName(params.tool);
  if (tool === null) return 'The check names no `tool`.';
  const given = asFields(parseRaw(params.arguments));
  const needsArguments = asKeyword(params.expect)?.endsWith('with') || !isAbsent(params.arguments);
  if (needsArguments && !given) return '`arguments` must hold keys and values.';
  const wanted = Object.keys(given ?? {}).length > 0 ? given : null;
  const times = isBan(params) ? 0 : asNumber(params.times);
  const scenarioKeys = asTexts(params.scenarioKeys);
  return { tool, wanted, scenarioKeys, least: times ?? 1, most: times ?? Infinity };
}

/** A call that cannot be read may be the one in question, so its record is not whole. */
function tally({ file, calls, isWhole }: CallRecord, expected: Expectation): Tally {
  const { tool, wanted, most, scenarioKeys } = expected;
  let slippedKey: string | undefined;
  const matches = calls.map((item) => {
    const call = asFields(item);
    const name = asName(call?.name);
    if (name === null) return null;
    if (name !== tool || !wanted) return name === tool;
    const given = asFields(parseRaw(call?.arguments));
    if (given && most === 0) slippedKey ??= findSlippedKey(given, wanted, scenarioKeys);
    return given && carries(given, wanted, most === 0);
  });
  const count = matches.filter(Boolean).length;
  return { file, count, isWhole: isWhole && !matches.includes(null), slippedKey };
}
