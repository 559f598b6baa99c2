import type { Conversation, Exchange, ToolCall } from '#protocol';
import { shorten } from '../text/shorten.js';
import { likenessOf, messageLine } from './likeness.js';

const MAX_TEXT_LENGTH = 600;
const MAX_CALLS = 5;
const MAX_NAME_LENGTH = 80;
const MAX_INPUT_LENGTH = 400;
const MAX_OUTPUT_LENGTH = 100;

/** Kept with a trial that did not pass, so that explaining a run reads none of its files. */
export interface StoredExchange extends Exchange {
  /** Of the error, else of the reply. */
  likeness: string | null;
  lastTool: string | null;
}

export function toExchange(
  conversation: Conversation | null,
  goal: string | null = null,
): StoredExchange | null {
  if (!conversation) return null;
  const { turns, output, error } = conversation;
  const calls = [...turns.flatMap((turn) => turn.calls), ...conversation.other_calls];
  const lastCall = calls.at(-1);
  const ending = error ? messageLine(error) : output.trim();
  return {
    asked: excerpt(goal ?? turns.find(({ role }) => role === 'user')?.text),
    calls: calls.slice(-MAX_CALLS).map(describeCall),
    call_count: calls.length,
    reply: excerpt(output),
    error: excerpt(error),
    likeness: ending ? likenessOf(ending) : null,
    lastTool: lastCall ? shorten(lastCall.name, MAX_NAME_LENGTH) : null,
  };
}

function excerpt(text: string | null | undefined): string | null {
  return shorten(text ?? '', MAX_TEXT_LENGTH) || null;
}

function describeCall({ name, input, output, error }: ToolCall): string {
  const answer = error ?? output;
  const call = `${shorten(name, MAX_NAME_LENGTH)}(${compact(input ?? '', MAX_INPUT_LENGTH)})`;
  return answer ? `${call} → ${compact(answer, MAX_OUTPUT_LENGTH)}` : call;
}

/** Indented JSON would spend the line on spaces. */
function compact(text: string, length: number): string {
  const isJson = /^[[{]\n/.test(text);
  return shorten(isJson ? text.slice(0, 10 * length).replace(/\n */g, '') : text, length);
}
