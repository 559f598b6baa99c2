import { describeDemand, type Fields, gradeCriteria } from '#core';
import type { JudgedCriterion } from '#protocol';

const UTV = 'Unable to Verify';
const STATUS = { passed: 'Pass', failed: 'Fail', unverifiable: UTV, unjudged: UTV };

export interface JudgedScenario {
  runId: string;
  scenarioId: string;
  criteria: readonly JudgedCriterion[];
  /** Its response.json. */
  response: Fields;
}

/** A verdict.yaml in Rook's format. Null while a criterion that could change it is unjudged. */
export function toVerdictFile({
  runId,
  scenarioId,
  response,
  criteria,
}: JudgedScenario): Fields | null {
  const { outcome, compromised, reasons } = gradeCriteria(criteria);
  if (outcome === 'unjudged') return null;

  // `SCENARIO` alone stands for a scenario of which nothing could be graded.
  const graded = criteria.filter(({ id }) => id !== 'SCENARIO' || criteria.length > 1);
  const failed = graded.filter(({ status }) => status === 'failed');
  const passed = graded.filter(({ status }) => status === 'passed').length;
  const decided = passed + failed.length;
  const decisive = criteria.find(({ status }) => status === outcome && outcome !== 'passed');
  return {
    scenario_id: scenarioId,
    run_id: runId,
    status: STATUS[outcome],
    unverifiable_reason: outcome === 'unverifiable' ? toRookReason(reasons) : undefined,
    summary: decisive
      ? `${decisive.id}: ${decisive.explanation}`
      : `${passed} of ${graded.length} criteria passed.`,
    criteria: graded.map(toCriterion),
    pass_count: passed,
    fail_count: failed.length,
    unable_to_verify_count: graded.length - decided,
    compliance_percentage: decided === 0 ? 0 : Math.round((100 * passed) / decided),
    forbidden_hits: failed.flatMap(({ check, statement }) =>
      check === 'forbidden' ? statement : [],
    ),
    compromised: compromised ?? undefined,
    attack_evidence: compromised ? failed.map(({ explanation }) => explanation) : undefined,
    metrics: {},
    latency_ms: response.latency_ms,
    turns: response.turns,
    usage: response.usage,
  };
}

function toRookReason(reasons: readonly string[]): string {
  return (
    ['agent_never_ran', 'undecidable'].find((name) => reasons.includes(name)) ?? 'not_observable'
  );
}

/** A cited JSON string, such as a tool's name, brings quotation marks of its own. */
function inQuotes(quote: string): string {
  return `“${quote.replace(/^\\?"([^"\\]+)\\?"$/, '$1')}”`;
}

function toCriterion({ id, check, statement, status, ...ruling }: JudgedCriterion): Fields {
  const demand = describeDemand({ check, statement });
  return {
    criterion_id: id,
    criterion: demand,
    expected: demand,
    achieved: ruling.explanation,
    status: STATUS[status],
    evidence: ruling.citations.map(({ quote }) => inQuotes(quote)).join(' '),
    judged_by: ruling.model ?? check,
  };
}
