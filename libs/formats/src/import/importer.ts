import type { Fields, FindingCode, Span, TrialLabels } from '#core';
import type { Conversation, Grade } from '#protocol';
import type { ResultFile } from './read/result-file.js';

/** How a file begins, which is all that detection looks at. */
export type Signature =
  | { kind: 'zip'; names: readonly string[] }
  | { kind: 'xml'; root: string }
  /** The keys of its first object so far, with those of `results` as `results.<key>`. */
  | { kind: 'json'; keys: ReadonlySet<string> };

export interface ImportedCriterion {
  id: string;
  statement: string;
  /** The tool's own name for this kind of check. */
  check?: string;
  status: Grade;
  writtenStatus?: string | null;
  expected?: string | null;
  /** What the tool found. */
  achieved?: string | null;
  /** Set where the hosted judge can decide it from the conversation. */
  question?: string | null;
}

/** One trial, as its file has it. Reading a run and opening one trial both give this. */
export interface ImportedTrial extends Partial<
  Omit<TrialLabels, 'scenario_id' | 'definition_digest'>
> {
  outcome: Grade;
  criteria: ImportedCriterion[];
  /** Why it did not pass, where no criterion says. */
  reason?: string | null;
  /** What its own criteria say against the pass that it claims. */
  refutation?: string | null;
  /** What was asked, and what was expected. */
  definition: Fields | null;
  conversation?: Conversation | null;
  /** Printed output, for a test that is no conversation. */
  output?: string;
  /** What the hosted judge is told of an attack. */
  attack?: Fields | null;
  compromised?: boolean | null;
  /** The trial's own text in the file. */
  record: string;
}

export interface FoundTrial {
  /** Trials with one name are attempts at one scenario. */
  name: string;
  trial: ImportedTrial;
  file: ResultFile;
  span: Span;
  /** What `open` needs besides the bytes. It is stored with the trial. */
  hint?: Fields;
  /** The tool's own id for the attempt. An attempt that two files hold counts once. */
  attemptId?: string | null;
}

/** What the invocation said, and where a format reports on a file as a whole. */
export interface ImportContext {
  passAt: number | null;
  sha256: (text: string) => string;
  note(code: FindingCode, file: ResultFile, field: string | null, message: string): void;
  /** One of the file's own totals. Those of several files add up. */
  claim(name: string, count: unknown): void;
  /** A time at which the file says that its tests ran. */
  date(file: ResultFile, timestamp: unknown): void;
}

/** How one tool writes its results. To add one, write a folder and list it in registry.ts. */
export interface Importer {
  id: string;
  /** For messages. */
  title: string;
  /** The name under which one trial's record is shown. */
  recordName: string;
  recognises(signature: Signature): boolean;
  /** Throws an `ImportError` for a file that cannot be read to its end. */
  read(files: readonly ResultFile[], context: ImportContext): AsyncIterable<FoundTrial>;
  open(file: ResultFile, span: Span, hint: Fields): Promise<ImportedTrial>;
}

/** For `recognises`: JSON that has any of these keys. */
export function detectsKeys(wanted: readonly string[]): Importer['recognises'] {
  return (signature) => signature.kind === 'json' && wanted.some((key) => signature.keys.has(key));
}
