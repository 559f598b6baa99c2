import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { upgradeFromRelease } from '../../support/released-rows.ts';

it('keeps the judge work and the deliveries that the first release left waiting', async () => {
  const [org, job, check, asked, waiting, deliveryId] = Array.from({ length: 6 }, () =>
    randomUUID(),
  );
  const jobs = await upgradeFromRelease(
    async (insert) => {
      const owner = { org_id: org, job_id: job };
      await insert('judge_jobs', { id: job, org_id: org });
      await insert('judge_tasks', { ...owner, id: check, is_question: false });
      await insert('judge_tasks', { ...owner, id: asked, is_question: true, lease: randomUUID() });
      await insert('judge_tasks', { ...owner, id: waiting, is_question: true });
      await insert('outbox', { org_id: org, topic: 'judge.turn', payload: {} });
      for (const attempts of [3, 4]) {
        const payload = { deliveryId, attempts };
        await insert('outbox', { org_id: org, topic: 'webhook.deliver', payload });
      }
    },
    `SELECT o.id, topic, payload, is_asking FROM outbox o LEFT JOIN judge_tasks USING (id)
     WHERE topic ~ '^(judge|webhook)' ORDER BY topic, priority`,
  );

  const payload = { jobId: job };
  expect(jobs).toMatchObject([
    { id: check, topic: 'judge.check', payload, is_asking: false },
    { id: asked, topic: 'judge.question', payload, is_asking: true },
    { id: waiting, topic: 'judge.question', payload, is_asking: false },
    { topic: 'webhook.deliver', payload: { deliveryId, attempts: 4 } },
  ]);
});
