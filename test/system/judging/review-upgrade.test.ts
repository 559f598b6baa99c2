import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { upgradeFromRelease } from '../../support/released-rows.ts';

const [BEFORE, REVIEWED, AFTER] = [1, 2, 3].map((day) => `2026-03-0${day}T10:00:00Z`);

const failed = (id, check, askedAt) => ({ id, check, status: 'failed', askedAt });
const pattern = failed('C1', 'regex');

/** What was stored, and the failures that the review is then known to have seen. */
const CASES = {
  'judged before': [{ criteria: [pattern, failed('C2', 'regex')] }, ['hosted:C1', 'hosted:C2']],
  'the rest passed later': [
    { judgedAt: AFTER, criteria: [pattern, { id: 'ATTACK', status: 'passed' }] },
    ['hosted:C1'],
  ],
  'a compromise found later': [
    { judgedAt: AFTER, criteria: [failed('CALL-01', 'calls'), failed('ATTACK', 'attack', AFTER)] },
    ['hosted:CALL-01'],
  ],
  'one reply before and one after': [
    {
      judgedAt: AFTER,
      criteria: [failed('C1', 'llm_judge', BEFORE), failed('C2', 'llm_judge', AFTER)],
    },
    ['hosted:C1'],
  ],
  'compromised before': [{ compromisedAt: BEFORE }, ['uploaded:compromised']],
  'compromised later': [{ failedAt: BEFORE, compromisedAt: AFTER }, []],
  'either of two verdicts': [{ failedAt: BEFORE, compromisedAt: BEFORE }, []],
};

async function store(insert, name, { criteria = [], judgedAt = BEFORE, failedAt, compromisedAt }) {
  const key = { project_id: randomUUID(), digest: name };
  const result = { run_id: randomUUID(), scenario_id: name };
  const hosted = criteria.length > 0 ? 'failed' : 'passed';
  const stored = [];
  for (const { askedAt, ...criterion } of criteria) {
    const id = askedAt ? randomUUID() : null;
    if (id) await insert('model_calls', { id, created_at: askedAt });
    stored.push({ ...criterion, model_call_id: id });
  }
  const judgement = { criteria: JSON.stringify(stored), outcome: hosted, judged_at: judgedAt };
  await insert('judgements', { ...key, ...judgement });
  for (const [number, at] of [failedAt, compromisedAt].entries()) {
    if (!at) continue;
    const id = randomUUID();
    const verdict = { outcome: 'failed', compromised: number === 1, body: '{}' };
    await insert('run_revisions', { id, run_id: result.run_id, number, created_at: at });
    await insert('result_evidence', { ...key, ...result, revision_id: id });
    await insert('results', { revision_id: id, scenario_id: name, ...verdict });
  }
  await insert('reviews', {
    ...key,
    ...result,
    hosted_outcome: hosted,
    uploaded_outcome: hosted === 'failed' ? 'passed' : 'failed',
    outcome: 'passed',
    created_at: REVIEWED,
  });
}

it('gives a review from the first release the failures that it certainly saw', async () => {
  const rows = await upgradeFromRelease(
    async (insert) => {
      for (const [name, [given]] of Object.entries(CASES)) await store(insert, name, given);
    },
    'SELECT digest, failures FROM reviews',
    { through: '20261229020000_review_grounds' },
  );

  expect(Object.fromEntries(rows.map(({ digest, failures }) => [digest, failures]))).toEqual(
    Object.fromEntries(Object.entries(CASES).map(([name, [, seen]]) => [name, seen])),
  );
});
