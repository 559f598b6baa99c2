import type { FileRole, Outcome, Result, VerdictBody } from '#protocol';
import type { StoredExchange } from '../failures/exchange.js';
import type { Fields } from '../records/fields.js';
import type { Span } from '../records/record-set.js';

/** One trial's place in a file that holds many. */
export interface TrialRecord extends Span {
  /** Of the record alone, so that it stays the same whatever else the file holds. */
  digest: string;
  /** What else its format needs to read it again. */
  hint?: Fields;
}

export interface TrialFile {
  /** From the run's folder. */
  path: string;
  role: FileRole;
  /** Kept with the trial, but of no known meaning, so no judge reads it. */
  isStray?: true;
  record?: TrialRecord;
}

export interface CriteriaCounts {
  verified: number;
  total: number;
}

/** What a trial's scenario is called, and what its attempt measured. */
export type TrialLabels = Pick<
  Result,
  | 'scenario_id'
  | 'trial'
  | 'title'
  | 'feature_id'
  | 'class'
  | 'category'
  | 'definition_digest'
  | 'causes'
  | 'written_status'
  | 'latency_ms'
  | 'turns'
  | 'tokens_in'
  | 'tokens_out'
>;

/** One attempt at a scenario, as its format read it. */
export interface Trial extends TrialLabels {
  /** What its uploaded verdict supports. */
  outcome: Outcome;
  compromised: boolean | null;
  /** It was uploaded with no verdict, for the hosted judge to decide. */
  awaitsJudge: boolean;
  /** Its verdict is only what Rookery's own checks gave when it ran. */
  copiesChecks?: true;
  criteria: CriteriaCounts;
  body: VerdictBody;
  /** The kind of check behind each criterion, by id, and behind the body's refutation. */
  checks?: ReadonlyMap<string, string>;
  refutedCheck?: string;
  /** What was said and called. Null for a pass. */
  exchange: StoredExchange | null;
  files: TrialFile[];
  /** The OWASP and MITRE ATLAS entries that its scenario names. */
  standards: string[];
  /** Taken over from the run that this one resumes, and so no new attempt. */
  carried: boolean;
  /** The most model calls that judging it can take, and the bytes of its scenario in each. */
  questions: number;
  definitionBytes: number;
}

/** A format says only what its files say. */
export type TrialReading = Pick<Trial, 'scenario_id' | 'outcome' | 'files'> &
  Partial<Omit<Trial, 'body'>> & { body?: Partial<VerdictBody> };

const MEDIA = /\.(png|jpe?g|gif|webp|pdf|zip|gz|tgz|zst|mp[34]|wav|webm|mov|bin)$/i;

export function toTrial({ body, ...reading }: TrialReading): Trial {
  const criteria = body?.criteria ?? [];
  return {
    trial: 1,
    title: null,
    feature_id: null,
    class: null,
    category: null,
    definition_digest: null,
    causes: [],
    written_status: null,
    latency_ms: null,
    turns: null,
    tokens_in: null,
    tokens_out: null,
    compromised: null,
    awaitsJudge: false,
    criteria: {
      verified: criteria.filter(({ status }) => status !== 'unverifiable').length,
      total: criteria.length,
    },
    exchange: null,
    standards: [],
    carried: false,
    questions: 0,
    definitionBytes: 0,
    ...reading,
    body: {
      summary: null,
      unverifiable_reason: null,
      criteria,
      forbidden_hits: [],
      verification_gaps: [],
      attack_evidence: [],
      refutation: null,
      ...body,
    },
  };
}

/** What a judge's opinion rests on. It leaves out the definition, and any earlier opinion. */
export function isEvidence({ role, isStray }: TrialFile): boolean {
  return role !== 'definition' && role !== 'verdict' && !isStray;
}

/** Whether a model can be shown the file. */
export function isText({ path }: { path: string }): boolean {
  return !MEDIA.test(path);
}
