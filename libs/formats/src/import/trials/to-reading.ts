import { asName, asText, canonicalForm, toExchange, type TrialReading } from '#core';
import type { Criterion } from '#protocol';
import type { ImportedCriterion } from '../importer.js';
import type { NumberedTrial } from '../list-trials.js';
import { countReplies } from './conversation.js';
import { findCauses } from './grades.js';
import { countTrialQuestions } from './open-trial.js';

/** The rest stays in the file, where the trial's page shows it. */
const MAX_TEXT_LENGTH = 2000;

export function clip(text: string | null | undefined): string | null {
  if (!text) return null;
  return asText(text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text);
}

/** What is stored of a trial. */
export function toReading(
  { scenarioId, number, found }: NumberedTrial,
  sha256: (text: string) => string,
): TrialReading {
  const { trial, file, span, hint } = found;
  const { outcome, criteria, conversation = null, compromised = null } = trial;
  // History and flakiness count only trials of a known definition, so the name stands in for one.
  const definition = canonicalForm(trial.definition ?? { scenario_id: scenarioId });
  const questions = countTrialQuestions(trial);
  const reason = clip(trial.reason);
  const hasPassed = outcome === 'passed' && !compromised;
  const checks = hasPassed ? [] : criteria;
  return {
    scenario_id: scenarioId,
    trial: number,
    outcome,
    compromised,
    title: clip(trial.title),
    class: trial.class ?? null,
    category: trial.category ?? null,
    causes: trial.causes ?? (compromised ? ['compromised'] : findCauses(outcome, criteria)),
    written_status: trial.written_status ?? null,
    latency_ms: trial.latency_ms ?? null,
    turns: countReplies(conversation),
    tokens_in: trial.tokens_in ?? null,
    tokens_out: trial.tokens_out ?? null,
    definition_digest: sha256(definition),
    questions,
    definitionBytes: questions === 0 ? 0 : JSON.stringify([definition, conversation]).length,
    checks: new Map(checks.map(({ id, check }) => [id, asName(check) ?? 'other'])),
    exchange: hasPassed ? null : toExchange(conversation),
    files: [
      { path: file.path, role: 'other', record: { ...span, digest: sha256(trial.record), hint } },
    ],
    body: {
      criteria: criteria.map(toCriterion),
      summary: outcome === 'unverifiable' ? null : reason,
      unverifiable_reason: outcome === 'unverifiable' ? reason : null,
      refutation: clip(trial.refutation),
    },
  };
}

function toCriterion(criterion: ImportedCriterion): Criterion {
  return {
    id: clip(criterion.id),
    statement: clip(criterion.statement),
    expected: clip(criterion.expected),
    achieved: clip(criterion.achieved),
    status: criterion.status,
    written_status: clip(criterion.writtenStatus),
    evidence: null,
    confidence: null,
    quote_check: { status: 'unchecked', quotes: [] },
  };
}
