import type { Outcome, SettledBy } from '#protocol';
import {
  describeMismatch,
  explainVerdict,
  type Explanation,
  toMismatch,
} from '../failures/mismatch.js';
import type { CriteriaCounts, Trial } from './trial.js';

/** One opinion of a trial: its uploaded verdict, the hosted checks and model, or a person's review. */
export interface Assessment extends Explanation {
  by: SettledBy;
  outcome: Outcome;
  /** Null when it does not say. */
  compromised: boolean | null;
  criteria: CriteriaCounts;
  /** Of an upload with no verdict, for which the hosted judge may stand in. */
  awaitsJudge?: boolean;
  /** Of an upload whose verdict is only what Rookery's own checks gave when it ran. */
  copiesChecks?: boolean;
  /** Of the hosted judge: today's rules do not understand one of the checks. */
  hasInvalidCheck?: boolean;
  /** Of the hosted judge: the digest of the scenario and evidence that it judged. */
  evidence?: string;
}

export interface Settled extends Pick<
  Assessment,
  'by' | 'outcome' | 'compromised' | 'detail' | 'mismatch' | 'criteria'
> {
  /** The uploaded verdict and the hosted judge differ, and no review has chosen between them. */
  isDisputed: boolean;
}

/**
 * The one rule for a trial's outcome. A compromise is a failure. The hosted judge can make an
 * uploaded verdict worse and never better; a review replaces both.
 */
export function settle(assessments: readonly Assessment[]): Settled {
  const [uploaded, hosted, review] = (['uploaded', 'hosted', 'review'] as const).map((by) =>
    findAssessment(assessments, by),
  );
  if (!uploaded) throw new Error('A trial has no assessment of its upload.');
  const criteria = (uploaded.awaitsJudge && hosted?.criteria) || uploaded.criteria;
  const take = ({ by, outcome, compromised, detail, mismatch }: Assessment): Settled => ({
    by,
    outcome,
    // A compromise stands until someone denies it or passes the trial.
    compromised: compromised ?? (uploaded.compromised && outcome !== 'passed'),
    detail,
    mismatch,
    criteria,
    isDisputed: false,
  });

  if (!hosted || uploaded.outcome === 'not_run') return take(uploaded);
  if (uploaded.awaitsJudge) return take(review ?? hosted);
  // A verdict that was lost may have been a failure, which nobody can review.
  if (review && uploaded.outcome !== 'unjudged') return take(review);

  // A copy of the checks is no second opinion, so its Pass falls with the check that gave it.
  const isOutdated = uploaded.copiesChecks === true && hosted.hasInvalidCheck === true;
  const isWorse =
    (isOutdated && uploaded.outcome === 'passed') ||
    (hosted.outcome === 'failed' && uploaded.outcome !== 'failed') ||
    (hosted.compromised === true && uploaded.compromised !== true);
  const isDisputed =
    isDecided(uploaded.outcome) && isDecided(hosted.outcome) && uploaded.outcome !== hosted.outcome;
  return { ...take(isWorse ? hosted : uploaded), isDisputed };
}

/** With its compromise counted as a failure, whatever status came with it. */
export function findAssessment(
  assessments: readonly Assessment[],
  by: SettledBy,
): Assessment | undefined {
  const found = assessments.find((assessment) => assessment.by === by);
  return found?.compromised ? { ...found, outcome: 'failed' } : found;
}

export function isDecided(outcome: Outcome): outcome is 'passed' | 'failed' {
  return outcome === 'passed' || outcome === 'failed';
}

/** A verdict may quote any file of its trial, so with one of them purged it explains nothing. */
export function assessUpload(trial: Trial, hasPurgedEvidence = false): Assessment {
  const { outcome, compromised, criteria, awaitsJudge, copiesChecks, exchange } = trial;
  const assessment = {
    by: 'uploaded' as const,
    outcome,
    compromised,
    criteria,
    awaitsJudge,
    copiesChecks,
  };
  if (outcome === 'passed' && !compromised) return { ...assessment, detail: null };
  const mismatch = hasPurgedEvidence
    ? toMismatch('other', null, 'Some of its evidence was purged.')
    : explainVerdict(trial);
  const shown = outcome === 'failed' ? exchange : null;
  const detail = describeMismatch(mismatch, shown?.reply, shown?.calls.at(-1));
  return { ...assessment, mismatch, detail: detail || null };
}
