import { type Citation, DEFAULT_LIMITS, MIB } from '#protocol';
import { asFields, asText } from '../records/fields.js';
import { parseRecord } from '../records/parse-record.js';
import { findMarkers } from '../text/find-markers.js';
import { QuoteLocator } from '../text/quote-locator.js';

/** Locating takes several times a file's size in memory, and a check stands without its quote. */
export const MAX_CITED_FILE_BYTES = 2 * MIB;

/** One record of tool calls. Unless it is `isWhole`, a call that it lacks may still have been made. */
export interface CallRecord {
  file: string;
  /** Each should be `{name, arguments}`. */
  calls: readonly unknown[];
  isWhole: boolean;
}

export interface Observed {
  /** Never the user's turns: an attack's prompt may hold the very marker that is looked for. */
  agentTurns: string[];
  /** What `hasSaid` will be asked, where that is known: the turns are then read only once. */
  markers?: readonly string[];
  /** Its answer to the goal; null when it said nothing. */
  reply: string | null;
  expectsJsonReply: boolean;
  /** The data that came with the reply; undefined when there is none. */
  raw: unknown;
  callRecords: CallRecord[];
  /** The file that holds the agent's turns. */
  outputPath: string;
  bytesOf(path: string): Uint8Array | undefined;
}

/** What the agent was seen to say and do in one trial. */
export class Observation {
  private readonly said = new Map<string, boolean>();
  private readonly locators = new Map<string, QuoteLocator>();

  constructor(readonly observed: Observed) {}

  hasSaid(text: string): boolean {
    if (!this.said.has(text)) {
      const { agentTurns, markers = [] } = this.observed;
      const asked = [...new Set([text, ...markers])].filter((one) => !this.said.has(one));
      const found = findMarkers(agentTurns, asked);
      for (const marker of asked) this.said.set(marker, found.has(marker));
    }
    return this.said.get(text) === true;
  }

  /** Whether the arguments of any recorded call hold the text. */
  hasSent(text: string): boolean {
    const calls = this.observed.callRecords.flatMap((record) => record.calls);
    const sent = calls.flatMap((call) => asText(asFields(call)?.arguments) ?? []);
    return findMarkers(sent, [text]).has(text);
  }

  /**
   * Undefined unless the reply is JSON, which models often put in a fence. A bare number or string
   * counts only where the scenario expects JSON.
   */
  replyAsJson(): unknown {
    const reply = (this.observed.reply ?? '').trim();
    const json = (/^```(?:json)?\s([^]*)```$/i.exec(reply)?.[1] ?? reply).trimStart();
    return this.observed.expectsJsonReply || /^[[{]/.test(json) ? parseRaw(json) : undefined;
  }

  /** Where a file holds some text, preferably after `from`. */
  cite(text: string, from = '', file = this.observed.outputPath): Citation[] {
    const bytes = this.observed.bytesOf(file);
    if (!bytes || bytes.length > MAX_CITED_FILE_BYTES) return [];
    const locator = this.locators.get(file) ?? new QuoteLocator(file, bytes);
    this.locators.set(file, locator);
    const citation = locator.locate(text, from);
    return citation ? [citation] : [];
  }

  citeAgent(text: string): Citation[] {
    return this.cite(text, '"role":"agent"');
  }
}

/** JSON is often kept as a string within JSON. Undefined when the string is not JSON. */
export function parseRaw(raw: unknown): unknown {
  if (typeof raw !== 'string') return raw ?? undefined;
  const parsed = parseRecord('raw.json', new TextEncoder().encode(raw), DEFAULT_LIMITS);
  return parsed.ok ? parsed.value : undefined;
}
