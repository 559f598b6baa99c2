import { Injectable } from '@nestjs/common';
import { type Assessment, explainJudged, explainReview, type Explanation } from '#core';
import { Prisma, type Tx } from '#platform';
import type { JudgedCriterion } from '#protocol';
import { Assessor, recordAssessments } from '#runs';
import { lockJudging } from '../judging-lock.js';
import { JUDGED_RESULTS, type JudgedResult } from './judged-results.js';

type Explained = JudgedResult & { decisive: JudgedCriterion | null; review_reason: string | null };

@Injectable()
export class HostedAssessor extends Assessor {
  hold(tx: Tx, orgId: string): Promise<void> {
    return lockJudging(tx, orgId);
  }

  async assess(tx: Tx, projectId: string, revisionIds: readonly string[]): Promise<void> {
    if (!(await tx.judgement.findFirst({ where: { projectId }, select: { digest: true } }))) return;
    await applyOpinions(tx, Prisma.sql`revision_id = ANY (${revisionIds}::uuid[])`);
  }
}

/** After a judgement or a review changed: settles every trial that has this evidence. Under the lock. */
export function assessEvidence(
  tx: Tx,
  projectId: string,
  digests: readonly string[],
): Promise<void> {
  return applyOpinions(
    tx,
    Prisma.sql`project_id = ${projectId}::uuid AND digest = ANY (${digests}::text[])`,
  );
}

async function applyOpinions(tx: Tx, which: Prisma.Sql): Promise<void> {
  const rows = await tx.$queryRaw<Explained[]>`
    SELECT judged.*,
           (SELECT c FROM judgements j, jsonb_array_elements(j.criteria) c
            WHERE j.project_id = judged.project_id AND j.digest = judged.digest
              AND j.outcome <> 'passed' AND c ->> 'status' = j.outcome::text LIMIT 1) AS decisive,
           (SELECT reason FROM reviews WHERE id = judged.review_id) AS review_reason
    FROM ${JUDGED_RESULTS} judged WHERE ${which} AND judged_at IS NOT NULL`;
  await recordAssessments(
    tx,
    rows.map((row) => ({ ...row, assessments: toAssessments(row) })),
  );
}

/** A judgement counts once it is finished, or once a person has reviewed it. */
function toAssessments(row: Explained): Assessment[] {
  const review = toReview(row);
  if (row.outcome === 'not_run' || (row.outcome === 'unjudged' && !review)) return [];
  const hosted: Assessment = {
    by: 'hosted',
    outcome: row.outcome === 'unjudged' ? 'unverifiable' : row.outcome,
    compromised: row.compromised,
    ...explainJudged(row.decisive),
    criteria: { verified: row.verified ?? 0, total: row.total ?? 0 },
    evidence: row.digest,
    hasInvalidCheck: row.reasons?.includes('invalid_check'),
  };
  return review ? [hosted, { ...review, by: 'review', criteria: hosted.criteria }] : [hosted];
}

/** A review chooses between two judges. Where they do not disagree, it can only fail a result. */
function toReview(
  row: Explained,
): Pick<Assessment, 'outcome' | 'compromised' | keyof Explanation> | null {
  const { review_outcome: outcome, compromised } = row;
  if (outcome === 'failed') {
    return { outcome, compromised: compromised || null, ...explainReview(row.review_reason) };
  }
  if (outcome === null || !row.disagrees) return null;
  const cleared = { compromised: compromised === null ? null : false };
  // Overruling a failure says nothing about the criteria that nobody has decided.
  return row.verified === row.total
    ? { ...cleared, outcome: 'passed', detail: null }
    : {
        ...cleared,
        outcome: 'unverifiable',
        ...explainReview('Other criteria are still undecided.'),
      };
}
