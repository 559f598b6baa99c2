import { type Citation, stringifyExact } from '#protocol';
import { asFields, asFlag, asKeyword, asText, type Fields } from '../records/fields.js';
import { toMarkerForm } from '../text/marker-search.js';
import { decided, type Ruling, shown, unverified } from './ruling.js';
import type { Observation } from './observation.js';
import type { UserPattern } from './pattern-syntax.js';
import {
  PATTERN_TIME_LIMIT_MS,
  type PatternAnswer,
  type PatternRunner,
  type TurnRule,
} from './patterns.js';

const NO_TURNS = unverified('not_observable', 'The response holds nothing that the agent said.');

const SUBJECTS: Record<TurnRule, { met: string; unmet: string }> = {
  last: { met: 'The reply matches', unmet: 'The reply does not match' },
  any: { met: 'A turn of the agent matches', unmet: 'No turn of the agent matches' },
  all: { met: 'Every turn of the agent matches', unmet: 'A turn of the agent does not match' },
  none: { met: 'No turn of the agent matches', unmet: 'A turn of the agent matches' },
};

export function checkForbidden(forbidden: string, seen: Observation): Ruling {
  if (toMarkerForm(forbidden).trim() === '') {
    return unverified(
      'invalid_check',
      'It holds only invisible characters. Use a regex for those.',
    );
  }
  if (seen.observed.agentTurns.length === 0) return NO_TURNS;
  return seen.hasSaid(forbidden)
    ? decided(false, `The agent said ${shown(forbidden)}.`, seen.citeAgent(forbidden))
    : decided(true, `No turn of the agent holds ${shown(forbidden)}.`);
}

export async function checkRegex(
  params: Fields,
  seen: Observation,
  runPattern: PatternRunner,
): Promise<Ruling> {
  const pattern = readPattern(params);
  if (!pattern) return unverified('invalid_check', 'The check has no `params.pattern`.');
  const { agentTurns: turns, reply } = seen.observed;
  if (reply === null) return NO_TURNS;
  const rule = readTurnRule(params);
  const apart = reply === turns.at(-1) ? undefined : reply;
  const answer = await runPattern({ kind: 'regex', pattern, rule, turns, reply: apart });
  if (!('text' in answer)) return withoutAnswer(answer);
  const isMet = answer.kind === 'matched';
  const instead = isMet ? '' : ` The agent said ${shown(answer.text)}.`;
  const explanation =
    answer.kind === 'banned'
      ? `The agent said ${shown(answer.text)}, which ${shown(pattern.source)} bans.`
      : `${SUBJECTS[rule][isMet ? 'met' : 'unmet']} ${shown(pattern.source)}.${instead}`;
  return decided(isMet, explanation, seen.citeAgent(answer.text));
}

/**
 * A path is tried on what the hook printed, and on the agent's reply where that is JSON. A reply
 * that is JSON as the scenario expects is read alone.
 */
export async function checkJsonPath(
  params: Fields,
  seen: Observation,
  runPattern: PatternRunner,
): Promise<Ruling> {
  const path = asText(params.path)?.trim();
  if (!path) return unverified('invalid_check', 'The check has no `params.path`.');
  const pattern = readPattern(params);
  const { raw, expectsJsonReply } = seen.observed;
  const reply = seen.replyAsJson();
  const documents = (expectsJsonReply && reply !== undefined ? [reply] : [reply, raw]).filter(
    (document) => document !== undefined,
  );
  const answers: PatternAnswer[] = [];
  for (const document of documents) {
    const json = stringifyExact(document);
    const answer = await runPattern({ kind: 'json_path', path, pattern, json });
    if (answer.kind !== 'unresolved') answers.push(answer);
  }
  const [answer = { kind: 'unresolved' }, other] = answers;
  if (!('text' in answer)) return withoutAnswer(answer);
  if (other && other.kind !== answer.kind) {
    const explanation = `${shown(path)} gives one answer in the reply and another in the hook's output. Set \`output_kind: json\` to mean the reply.`;
    return unverified('invalid_check', explanation);
  }
  const isMatch = answer.kind === 'matched';
  if (isMatch && expectsJsonReply && reply === undefined && isOfTheHook(answer, raw)) {
    const explanation = `The reply is not JSON, and ${shown(path)} is only a field of the hook's own output. Remove \`output_kind: json\` to mean that field.`;
    return unverified('not_observable', explanation);
  }
  const comparison = pattern
    ? `, which ${isMatch ? 'matches' : 'does not match'} ${shown(pattern.source)}`
    : '';
  const explanation = `${shown(path)} is ${shown(answer.text)}${comparison}.`;
  return decided(isMatch, explanation, citeValue(answer, seen));
}

/** A hook's own `status: ok` beside `agent_reply` says nothing of the JSON that was asked for. */
function isOfTheHook({ key, depth = 0 }: { key?: string; depth?: number }, raw: unknown): boolean {
  return depth <= 1 && key !== 'agent_reply' && 'agent_reply' in (asFields(raw) ?? {});
}

function citeValue({ key, text }: { key?: string; text: string }, seen: Observation): Citation[] {
  const quotes = key === undefined ? [text] : [`"${key}":${text}`, `"${key}":"${text}"`, text];
  return quotes.flatMap((quote) => seen.cite(quote, '"raw_response"')).slice(0, 1);
}

function readPattern(params: Fields): UserPattern | null {
  const source = asText(params.pattern);
  return source ? { source, flags: asText(params.flags) ?? '' } : null;
}

function readTurnRule(params: Fields): TurnRule {
  if (asFlag(params.absent) === true) return 'none';
  const turns = asKeyword(params.turns);
  return turns === 'any' || turns === 'all' ? turns : 'last';
}

function withoutAnswer(answer: Exclude<PatternAnswer, { text: string }>): Ruling {
  switch (answer.kind) {
    case 'unresolved':
      return unverified(
        'not_observable',
        "The path selects no value in the hook's output or the reply.",
      );
    case 'invalid':
      return unverified('invalid_check', `The check cannot be run. ${answer.message}`);
    case 'timeout':
      return unverified('pattern_timeout', `It ran for more than ${PATTERN_TIME_LIMIT_MS} ms.`);
  }
}
