import {
  type Conversation,
  type SearchPart,
  sumBy,
  type ToolCall,
  type VerdictBody,
} from '#protocol';
import { toSearchable } from './words.js';

export const MAX_SEARCHED_CHARACTERS = 200_000;
const MAX_PASSAGES = 2000;

/** Stored as it is, so a change needs a migration. */
export type Passage = [part: SearchPart, text: string];

export interface SearchedTrial {
  scenario_id: string;
  title: string | null;
  body: VerdictBody;
  conversation: Conversation | null;
  /** Texts of its files, for what the conversation leaves out. */
  inputs: readonly string[];
  outputs: readonly string[];
}

type Found = [SearchPart, string | null | undefined];

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** A trial's texts, the most telling first, since an excerpt comes from the first that matches. */
export function listPassages(trial: SearchedTrial): Passage[] {
  const { turns = [], other_calls: otherCalls = [], error } = trial.conversation ?? {};
  const isReply = ({ role }: { role: string }): boolean => ['agent', 'assistant'].includes(role);
  const replies = turns.filter(isReply).map(({ text }) => text);
  const requests = turns.filter((turn) => !isReply(turn)).map(({ text }) => text);
  const calls = [...turns.flatMap((turn) => turn.calls), ...otherCalls];
  const as = (part: SearchPart, texts: readonly Found[1][]): Found[] =>
    texts.slice(-MAX_PASSAGES).map((text) => [part, text]);
  const found = [
    ...as('reply', [...replies, ...trial.outputs]),
    ...as('error', [error]),
    ...as('tool_call', calls.map(showCall)),
    ...as('request', [...requests, ...trial.inputs]),
    ...as('verdict', listVerdictTexts(trial.body)),
    ...as('scenario', [`${trial.scenario_id} ${trial.title ?? ''}`]),
  ];
  const distinct = new Map<string, SearchPart>();
  for (const [part, text] of found) {
    if (text && !distinct.has(text)) distinct.set(text, part);
  }
  const most = findFairLength([...distinct.keys()]);
  return Array.from(distinct, ([text, part]) => [
    part,
    toSearchable(withoutEscapes(keepEnds(text, most))),
  ]);
}

function showCall({ name, input, output, error }: ToolCall): string {
  return [name, input, output, error]
    .flatMap((text) => text ?? [])
    .map(withoutEscapes)
    .join(' ');
}

/** In JSON, the `\n` before a word would count as its first letter. */
function withoutEscapes(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

function listVerdictTexts(body: VerdictBody): (string | null)[] {
  return [
    ...body.criteria.flatMap((one) => [one.statement, one.expected, one.achieved, one.evidence]),
    ...body.forbidden_hits,
    ...body.verification_gaps,
    ...body.attack_evidence,
    body.unverifiable_reason,
    body.refutation,
    body.summary,
  ];
}

/** The length at which to cut the longest texts, so that a huge one pushes out no other. */
function findFairLength(texts: readonly string[]): number {
  if (sumBy(texts, ({ length }) => length) <= MAX_SEARCHED_CHARACTERS) return Infinity;
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = MAX_SEARCHED_CHARACTERS;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

function keepEnds(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)} ... ${text.slice(text.length - half)}`;
}
