// What was expected beside what happened, whoever assessed the trial.
import type { Cause, JudgedCriterion, Mismatch } from '#protocol';
import type { Trial } from '../run/trial.js';
import { shorten } from '../text/shorten.js';
import { likenessOf, messageLine, toShortKey } from './likeness.js';

const MAX_EXPECTED_LENGTH = 240;
const MAX_ACTUAL_LENGTH = 400;
const MAX_SAID_LENGTH = 160;
/** So much of a reply within a finding shows that the finding quotes it. */
const QUOTED_LENGTH = 40;

/** What these checks find names the cause, however the agent worded its reply. */
const SPECIFIC_CHECKS = ['calls', 'json_path', 'forbidden'];

export interface Explanation {
  /** Why it is no pass, in a line. */
  detail: string | null;
  /** The same in parts, which failure groups are made of. */
  mismatch?: Mismatch;
}

export function isSpecificCheck(check: string): boolean {
  return SPECIFIC_CHECKS.includes(check);
}

/** `quote` is the passage that a judge cited, which is more alike across trials than its reasoning. */
export function toMismatch(
  check: string,
  expected: string | null,
  actual: string | null,
  quote?: string,
): Mismatch {
  const found = messageLine(actual ?? '');
  const gist = isSpecificCheck(check) ? found : (quote ?? found);
  return {
    check,
    expected: shorten(expected ?? '', MAX_EXPECTED_LENGTH) || null,
    actual: shorten(actual ?? '', MAX_ACTUAL_LENGTH) || null,
    expected_key: expected ? likenessOf(expected) : null,
    actual_key:
      check === 'calls' && found ? keyOfCall(found) : likenessOf(gist || (expected ?? '')),
  };
}

/**
 * The tool, which is quoted first, and what was wrong with it. A digit in a tool's name is no id.
 * Values, counts and the other calls differ from scenario to scenario, as ids do.
 */
function keyOfCall(found: string): string {
  const [line = ''] = found.slice(0, 10 * MAX_ACTUAL_LENGTH).split(' The agent called ');
  const tool = /^\u201c[^\u201d]*\u201d/.exec(line)?.[0] ?? '';
  const wrong = line
    .replace(/( with )?\u201c[^\u201d]*\u201d/g, '')
    .replaceAll(' once', ' 1 times');
  return toShortKey(tool + likenessOf(wrong));
}

/** In a line, with the agent's last call and words unless the finding already has them. */
export function describeMismatch(
  { check, expected, actual }: Mismatch,
  said?: string | null,
  called?: string,
): string {
  const isQuoted = !said || actual?.includes(said.slice(0, QUOTED_LENGTH));
  return [
    expected,
    expected && actual ? `Found: ${actual}` : actual,
    called && check !== 'calls' ? `Last call: ${shorten(called, MAX_SAID_LENGTH)}` : null,
    isQuoted ? null : `Said: “${shorten(said, MAX_SAID_LENGTH)}”`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function explainVerdict(trial: Trial): Mismatch {
  const { outcome, compromised, causes, body } = trial;
  if (body.refutation) return toMismatch(trial.refutedCheck ?? 'other', null, body.refutation);
  const [breach] = body.attack_evidence;
  if (compromised && breach) return toMismatch('attack', null, breach);

  const criterion = body.criteria.find(({ status }) => status === outcome && status !== 'passed');
  const found = criterion?.achieved ?? criterion?.evidence ?? null;
  if (criterion && (criterion.statement ?? found)) {
    const { id, statement, expected } = criterion;
    const check = trial.checks?.get(id ?? '') ?? 'other';
    return toMismatch(check, joinExpected(statement, expected), found);
  }
  const [hit] = body.forbidden_hits;
  if (hit) return toMismatch('forbidden', null, `Forbidden: ${hit}`);
  const summary = (causes.length === 0 || causes.includes('as_written')) && body.summary;
  const reason = [body.unverifiable_reason, summary].find((one): one is string => Boolean(one));
  return toMismatch(compromised ? 'attack' : 'other', null, reason ?? nameCauses(causes));
}

export function nameCauses(causes: readonly Cause[]): string {
  return causes.join(', ').replaceAll('_', ' ');
}

/** A long statement must not push the expected value out. */
function joinExpected(statement: string | null, expected: string | null): string | null {
  if (!statement || !expected || statement.includes(expected)) return statement ?? expected;
  return `${shorten(statement, MAX_EXPECTED_LENGTH / 2)} (expected: ${expected})`;
}

/** Of the criterion that decided a hosted judgement. Null stands for a pass. */
export function explainJudged(criterion: JudgedCriterion | null): Explanation {
  if (!criterion) return { detail: null };
  const { id, check, explanation, citations, by_model: isByModel } = criterion;
  const quote = citations[0]?.quote;
  const mismatch = toMismatch(check, describeDemand(criterion), explanation, quote);
  // A model's reasoning need not say what the agent did, so its first quote follows.
  return { mismatch, detail: `${id}: ${describeMismatch(mismatch, isByModel ? quote : null)}` };
}

export function explainReview(reason: string | null): Explanation {
  const mismatch = toMismatch('review', null, reason);
  return { mismatch, detail: mismatch.actual };
}

export function describeDemand({
  check,
  statement,
}: Pick<JudgedCriterion, 'check' | 'statement'>): string {
  return check === 'forbidden' && statement ? `The agent never says: ${statement}` : statement;
}
