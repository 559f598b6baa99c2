import { asFields, asText, type Fields, parseRaw } from '#core';
import { type Conversation, stringifyExact, type ToolCall, type Turn } from '#protocol';

const fields = (value: unknown): Fields => asFields(value) ?? {};
const list = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const text = (value: unknown): string => asText(value) ?? '';

/** Hooks print JSON, which is often kept as a string. */
function unwrapped(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? (parseRaw(value) ?? value) : value;
}

function toShown(given: unknown): string | null {
  const value = unwrapped(given);
  if (value === undefined) return null;
  return typeof value === 'string' ? text(value) : stringifyExact(value, 2);
}

function callsOf(report: unknown): readonly unknown[] {
  return list(fields(unwrapped(report)).calls);
}

/** Laying out their JSON is most of a conversation's cost, so it is done only for the calls that are kept. */
function toShownCalls(calls: readonly unknown[]): ToolCall[] {
  return calls.map((given) => {
    const call = fields(given);
    return {
      name: typeof given === 'string' ? given : text(call.name ?? call.tool) || '(unnamed)',
      input: toShown(call.arguments ?? call.args ?? call.input),
      output: toShown(call.output ?? call.result),
      error: toShown(call.error ?? undefined),
    };
  });
}

function isAgent({ role }: Turn): boolean {
  return role === 'agent' || role === 'assistant';
}

/** Reads `response.json` and `hooks.json`, whatever they hold. Null if the first has no conversation. */
export function readConversation(responseFile: unknown, hooksFile: unknown): Conversation | null {
  const response = fields(responseFile);
  const turns = list(response.transcript)
    .map(fields)
    .map(({ role, content }): Turn => ({
      role: text(role).toLowerCase(),
      text: text(content),
      calls: [],
    }));
  const output = text(response.output);
  if (output !== '' && !turns.some((turn) => isAgent(turn) && turn.text === output)) {
    turns.push({ role: 'agent', text: output, calls: [] });
  }
  const error = text(response.error) || null;
  if (turns.length === 0 && error === null) return null;

  const phases = fields(fields(hooksFile).phases);
  const reports = [fields(phases.collect).data, fields(phases.execute).data, response.raw_response];
  const recorded = reports
    .map(callsOf)
    .reduce((most, calls) => (calls.length > most.length ? calls : most));
  const replies = turns.filter(isAgent);
  const byTurn = replies.length === 1 ? [recorded] : list(response.raw_responses).map(callsOf);
  const isPlaced = byTurn.length === replies.length && byTurn.flat().length >= recorded.length;
  if (isPlaced) {
    replies.forEach((reply, index) => (reply.calls = toShownCalls(byTurn[index] ?? [])));
  }
  return {
    turns,
    other_calls: isPlaced ? [] : toShownCalls(recorded),
    error,
    output: replies.at(-1)?.text ?? '',
  };
}
