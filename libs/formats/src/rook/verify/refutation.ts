import { finding, findMisdeeds } from '#core';
import type { Cause, CheckKind, Finding } from '#protocol';
import { toTrialCase } from '../judge/to-trial-case.js';
import type { TrialRecords } from '../judge/trial-records.js';
import { findScenarioFlaws } from '../schema/scenario-schema.js';
import type { Verdict } from '../run/verdict.js';

/** What a result's own evidence says against its verdict. */
export interface Refutation {
  outcome: 'failed' | 'unverifiable';
  isCompromised: boolean;
  causes: Cause[];
  explanation: string;
  /** The kind of check that found it, if one did. */
  check?: CheckKind;
  finding: Finding;
}

const CAUSE_OF_CHECK: Partial<Record<string, Cause>> = {
  forbidden: 'forbidden_hit',
  attack: 'compromised',
};

/** Runs on every upload, so it looks only for what needs no model and admits no doubt. */
export function findRefutation(
  verdict: Verdict,
  records: TrialRecords,
  file: string,
): Refutation | null {
  const isPass = verdict.status === 'passed';
  const trial = toTrialCase(records);
  const misdeeds = findMisdeeds(trial).filter(
    ({ check }) => verdict.status !== 'failed' || (check === 'attack' && !verdict.compromised),
  );
  const [misdeed] = misdeeds;
  if (misdeed) {
    const { explanation } = misdeed;
    const message = `The evidence shows what the verdict does not. ${explanation}`;
    return {
      outcome: 'failed',
      isCompromised: misdeeds.some(({ check }) => check === 'attack'),
      causes: misdeeds.map(({ check }) => CAUSE_OF_CHECK[check] ?? 'failed_criterion'),
      explanation,
      check: misdeed.check,
      finding: finding(isPass ? 'pass_refuted' : 'failure_overlooked', file, 'status', message),
    };
  }
  if (!isPass) return null;

  // A response that is missing or unreadable is a gap in the evidence, and is reported as one.
  const fault = records.response?.ok ? trial.fault : null;
  const explanation = fault?.explanation ?? findSlip(records) ?? trial.untested;
  if (explanation === null) return null;
  const message = `This Pass counts as Unable to Verify. ${explanation}`;
  return {
    outcome: 'unverifiable',
    isCompromised: false,
    causes: ['unverified_criterion'],
    explanation,
    finding: fault
      ? finding('invocation_failed', records.responsePath, 'status', message)
      : finding('pass_not_supported', file, 'status', message),
  };
}

/** The tool that passed it dropped the misspelt check too. */
function findSlip({ scenario }: TrialRecords): string | null {
  return findScenarioFlaws(scenario ?? {}).find(({ weight }) => weight === 'slip')?.message ?? null;
}
