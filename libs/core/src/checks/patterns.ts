import { jsonpath, type JSONValue } from 'json-p3';
import { messageOf, parseExactJson } from '#protocol';
import { asText } from '../records/fields.js';
import { toComposed } from '../text/normalise.js';
import { type Bans, readBans, withDotAll } from './pattern-bans.js';
import { compilePattern, type UserPattern } from './pattern-syntax.js';

/** Of processor time, so that an outcome does not depend on what else a machine is doing. */
export const PATTERN_TIME_LIMIT_MS = 2000;

const MAX_MATCH_LENGTH = 300;

/** Which of the agent's turns must match. */
export type TurnRule = 'last' | 'any' | 'all' | 'none';

/** All the work whose cost a user's pattern decides. Plain data, so that it can cross threads. */
export type PatternTask =
  | {
      kind: 'regex';
      pattern: UserPattern;
      rule: TurnRule;
      turns: readonly string[];
      /** Left out when it is the last turn, which would otherwise be copied twice. */
      reply?: string;
    }
  | { kind: 'json_path'; path: string; pattern: UserPattern | null; json: string };

/**
 * `text` is what decided: a match, a banned passage, or the text that did not match. `key` and
 * `depth` say where a path found it.
 */
export type PatternAnswer =
  | { kind: 'matched' | 'missed' | 'banned'; text: string; key?: string; depth?: number }
  | { kind: 'unresolved' }
  | { kind: 'invalid'; message: string }
  | { kind: 'timeout' };

/** Calls `evaluatePattern` under a time limit, which only its host can set. */
export type PatternRunner = (task: PatternTask) => Promise<PatternAnswer>;

type Match = Extract<PatternAnswer, { text: string }>;
type Matcher = (rule: TurnRule, turns: readonly string[], reply: string) => Match;

export function evaluatePattern(task: PatternTask): PatternAnswer {
  try {
    if (task.kind === 'regex') {
      const { pattern, rule, turns, reply = turns.at(-1) ?? '' } = task;
      return toMatcher(pattern)(rule, turns, reply);
    }
    return matchPath(task.path, task.pattern && toMatcher(task.pattern), task.json);
  } catch (error) {
    return { kind: 'invalid', message: messageOf(error).replace(/\/.*\/\w*: /s, '') };
  }
}

function toMatcher(pattern: UserPattern): Matcher {
  const written = compilePattern(pattern);
  const bans = readBans(written);
  const regex = bans ? withDotAll(written) : written;

  const answer = (kind: Match['kind'], text: string): Match => ({
    kind,
    text: text.slice(0, MAX_MATCH_LENGTH),
  });

  return (rule, turns, reply) => {
    const banned = rule === 'none' ? findMatch(written, turns) : bans && findBanned(bans, turns);
    if (banned !== null) return answer('banned', banned);
    if (rule === 'none') return answer('matched', '');
    const missed = rule === 'all' && turns.find((turn) => findMatch(regex, [turn]) === null);
    if (typeof missed === 'string') return answer('missed', missed);
    const found = findMatch(regex, rule === 'any' ? turns : [reply]);
    return found === null ? answer('missed', reply) : answer('matched', found);
  };
}

function findMatch(regex: RegExp, texts: readonly string[]): string | null {
  for (const text of texts) {
    const match = regex.exec(toComposed(text));
    if (match) return match[0] || text;
  }
  return null;
}

/** The first turn that no alternative of the pattern allows. */
function findBanned({ alternatives, exceptions }: Bans, turns: readonly string[]): string | null {
  const isBanned = (turn: string): boolean => {
    const matches = (regex: RegExp): boolean => findMatch(regex, [turn]) !== null;
    return alternatives.every((bans) => bans.some(matches)) && !exceptions.some(matches);
  };
  return turns.find(isBanned) ?? null;
}

/** Every value that the path selects must match, as it was written. */
function matchPath(path: string, match: Matcher | null, json: string): PatternAnswer {
  if (/\d{16}/.test(path.replace(/'[^']*'|"[^"]*"|\.\w+/g, ''))) {
    throw new RangeError('A filter cannot compare a number of 16 digits or more. Use `pattern`.');
  }
  const rooted = path.startsWith('$') ? path : `$${/^[.[]/.test(path) ? '' : '.'}${path}`;
  const exact = parseExactJson(json);
  let answer: PatternAnswer = { kind: 'unresolved' };
  for (const { value, location } of jsonpath.lazyQuery(rooted, JSON.parse(json) as JSONValue)) {
    if (value === null && !match) continue;
    const written = location.reduce((at, step) => (at as Record<string, unknown>)[step], exact);
    const text = asText(written) ?? 'null';
    const key = location.findLast((step) => typeof step === 'string');
    const found = { text: text.slice(0, MAX_MATCH_LENGTH), key, depth: location.length };
    if (match && match('last', [text], text).kind !== 'matched') {
      return { kind: 'missed', ...found };
    }
    if (answer.kind === 'unresolved') answer = { kind: 'matched', ...found };
  }
  return answer;
}
