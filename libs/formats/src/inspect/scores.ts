import { asFields, asNumber, asText, asTexts, type Fields } from '#core';
import type { Grade } from '#protocol';
import type { ImportedCriterion } from '../import/importer.js';
import { explainScore, gradeScore } from '../import/trials/grades.js';

/** As Inspect reads them: correct, partial, incorrect and no answer. */
const LETTERS = new Map(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));
const WORDS = new Map(Object.entries({ yes: 1, true: 1, no: 0, false: 0 }));

/** By scorer. The first logs had one `score`. */
export function scoresOf(sample: Fields): [string, Fields][] {
  const scores = asFields(sample.scores) ?? (sample.score ? { score: sample.score } : {});
  return Object.entries(scores).map(([scorer, score]) => [scorer, asFields(score) ?? {}]);
}

export function toNumber(value: unknown): number | null {
  return readWord(value) ?? asNumber(value);
}

/** A score with several values gives a criterion for each. */
export function toCriteria(sample: Fields, passAt: number | null): ImportedCriterion[] {
  const target = asTexts(sample.target).join('\n');
  return scoresOf(sample).flatMap(([scorer, score]) => {
    const parts = Object.entries(
      Array.isArray(score.value) ? score.value : (asFields(score.value) ?? {}),
    );
    const values: [string, unknown][] =
      parts.length > 0
        ? parts.map(([key, value]) => [`${scorer}.${key}`, value])
        : [[scorer, score.value]];
    return values.map(([id, value]) => ({
      id,
      statement: id,
      check: scorer,
      status: gradeValue(value, passAt),
      writtenStatus: asText(value),
      expected: target,
      achieved: [explainValue(value, passAt), asText(score.explanation ?? score.answer)]
        .filter(Boolean)
        .join(' '),
      // The judge says only yes or no, so it cannot confirm partial credit.
      question:
        parts.length === 0 && isAllOrNothing(value) ? findQuestion(scorer, score, target) : null,
    }));
  });
}

function readWord(value: unknown): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'string'
    ? (LETTERS.get(value) ?? WORDS.get(value.toLowerCase()))
    : undefined;
}

function isAllOrNothing(value: unknown): boolean {
  return gradeScore(toNumber(value), null) !== 'unverifiable';
}

/** "Correct" and "incorrect" mean the same whatever the mark is for another scorer's numbers. */
function isVerdict(value: unknown): boolean {
  return readWord(value) !== undefined && isAllOrNothing(value);
}

function gradeValue(value: unknown, passAt: number | null): Grade {
  return gradeScore(toNumber(value), isVerdict(value) ? null : passAt);
}

function explainValue(value: unknown, passAt: number | null): string | null {
  const number = toNumber(value);
  if (number === null) return 'The score is no number, and no word that Inspect counts.';
  return isVerdict(value) ? null : explainScore(number, passAt);
}

function findQuestion(scorer: string, score: Fields, target: string): string | null {
  const isModelGraded = scorer.includes('model_graded') || asFields(score.metadata)?.grading;
  if (!isModelGraded || target.trim() === '') return null;
  return scorer.includes('model_graded_fact')
    ? `The answer contains the facts of this expert answer: ${target}`
    : `The answer meets this criterion: ${target}`;
}
