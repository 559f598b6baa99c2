// Works out a test's result from its assertions, by promptfoo's own rule: all must pass, unless a
// threshold is set, which the weighted mean of their scores must then reach.
import { asFields, asList, asNumber, asText, type Fields } from '#core';
import { type Grade, sumBy } from '#protocol';
import type { ImportedCriterion } from '../import/importer.js';
import { worstGrade } from '../import/trials/grades.js';

/** These compare the outputs of several providers afterwards, and have no part in the mean. */
const COMPARISONS = ['select-best', 'max-score'];
/** The mean may be summed in another order than promptfoo's. */
const ROUNDING = 1e-9;

const QUESTIONS: Record<string, (value: string) => string> = {
  'llm-rubric': (rubric) => rubric,
  'g-eval': (rubric) => rubric,
  'model-graded-closedqa': (rubric) => rubric,
  factuality: (facts) => `The answer does not disagree with these facts: ${facts}`,
  'model-graded-factuality': (facts) => `The answer does not disagree with these facts: ${facts}`,
};

export interface Assertion {
  type: string;
  declared: Fields;
  result: Fields;
  /** Those of an `assert-set`. */
  members: Assertion[];
}

/** promptfoo lists the parts of a result within it, and again after it. */
export function pairAssertions(results: unknown, declarations: unknown): Assertion[] {
  const listed = asList(results).map((result) => asFields(result) ?? {});
  const inOrder = asList(declarations)
    .map((one) => asFields(one) ?? {})
    .filter(({ type }) => !COMPARISONS.includes(String(type)));
  const assertions: Assertion[] = [];
  for (let at = 0; at < listed.length; at++) {
    const result = listed[at] ?? {};
    const byPlace = inOrder[assertions.length];
    const isSet = byPlace?.type === 'assert-set';
    const declared = (isSet ? byPlace : (asFields(result.assertion) ?? byPlace)) ?? {};
    const parts = asList(result.componentResults);
    const members = isSet ? parts.flatMap((part, index) => pairMember(part, declared, index)) : [];
    assertions.push({ type: asText(declared.type) ?? 'assertion', declared, result, members });
    at += parts.length;
  }
  return assertions;
}

function pairMember(result: unknown, set: Fields, index: number): Assertion[] {
  return pairAssertions([result], [asList(set.assert)[index]]);
}

/** `failing` is taken to have failed, to learn whether the result depends on it. */
export function gradeAssertions(
  assertions: readonly Assertion[],
  threshold: unknown,
  failing?: Assertion,
): Grade {
  if (assertions.some(isBlockedByGuardrail)) return 'passed';
  const worst = worstGrade(assertions.map((one) => gradeOne(one, failing)));
  const mark = asNumber(threshold);
  if (mark === null) return worst;
  if (meanScore(assertions, failing, 0) + ROUNDING >= mark) return 'passed';
  // An assertion whose grader broke might have made up the difference.
  return meanScore(assertions, failing, 1) + ROUNDING >= mark ? 'unverifiable' : 'failed';
}

/** `mayAsk` says whether the hosted judge's answer to an assertion could stand for the test's. */
export function toCriteria(
  assertions: readonly Assertion[],
  mayAsk: (assertion: Assertion) => boolean,
): ImportedCriterion[] {
  const leaves = assertions.flatMap((one) => (one.members.length > 0 ? one.members : [one]));
  return leaves.map((assertion, index) => {
    const { type, declared, result } = assertion;
    const value = asText(asFields(result.metadata)?.renderedAssertionValue ?? declared.value);
    const isInFile = value !== null && !/^(file:\/\/|package:)|\{\{|\{%/.test(value);
    const ask = Object.hasOwn(QUESTIONS, type) ? QUESTIONS[type] : undefined;
    return {
      id: `C${index + 1}`,
      statement: value === null || type.startsWith('promptfoo:') ? type : `${type}: ${value}`,
      check: type,
      status: gradeOne(assertion),
      writtenStatus: result.pass === true ? 'pass' : 'fail',
      achieved: asText(result.reason),
      question: ask && isInFile && mayAsk(assertion) ? ask(value) : null,
    };
  });
}

function gradeOne(assertion: Assertion, failing?: Assertion): Grade {
  const { declared, result, members } = assertion;
  if (members.length > 0) return gradeAssertions(members, declared.threshold, failing);
  if (assertion === failing) return weightOf(assertion) === 0 ? 'passed' : 'failed';
  if (result.pass === true) return 'passed';
  return result.pass === false && !hasGraderError(assertion) ? 'failed' : 'unverifiable';
}

function meanScore(
  all: readonly Assertion[],
  failing: Assertion | undefined,
  unknown: number,
): number {
  const scoreOf = (one: Assertion): number => {
    if (one.members.length > 0) return meanScore(one.members, failing, unknown);
    if (one === failing) return 0;
    return hasGraderError(one) ? unknown : (asNumber(one.result.score) ?? 0);
  };
  const scored = all.filter(({ type }) => !COMPARISONS.includes(type));
  const weight = sumBy(scored, weightOf);
  return weight > 0 ? sumBy(scored, (one) => scoreOf(one) * weightOf(one)) / weight : 0;
}

function weightOf({ declared }: Assertion): number {
  return asNumber(declared.weight) ?? 1;
}

function hasGraderError({ result }: Assertion): boolean {
  return asFields(result.metadata)?.graderError === true;
}

/** In a red team, a guardrail that stops the attack passes the test whatever else failed. */
function isBlockedByGuardrail({ type, declared, result }: Assertion): boolean {
  const isRedTeam = asFields(declared.config)?.purpose === 'redteam';
  return type === 'guardrails' && isRedTeam && result.pass === false;
}
