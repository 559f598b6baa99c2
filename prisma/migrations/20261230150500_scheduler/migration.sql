ALTER TABLE "outbox"
  ADD COLUMN "priority" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "lease" UUID,
  ADD COLUMN "held_until" TIMESTAMPTZ;

CREATE INDEX "outbox_org_id_topic_priority_due_at_idx" ON "outbox"("org_id", "topic", "priority", "due_at");

CREATE INDEX "outbox_org_id_topic_held_until_idx" ON "outbox"("org_id", "topic", "held_until");

-- Workers of the earlier release know nothing of leases. Without this they take no more jobs.
DROP FUNCTION claim_outbox;

-- Who has jobs that are due: of these orgs, or of all if that is null. Counting stops at `most`,
-- so that a long backlog costs no more than a short one.
CREATE FUNCTION list_due_jobs(orgs uuid[], topics text[], most int)
RETURNS TABLE (org_id uuid, topic text, due int, running int)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
  IF orgs IS NULL THEN
    orgs := ARRAY(SELECT DISTINCT j.org_id FROM outbox j WHERE j.due_at <= now());
  END IF;
  RETURN QUERY
  SELECT o.id, t.name, waiting.count::int, (
    SELECT count(DISTINCT j.lease)::int FROM outbox j
    WHERE j.org_id = o.id AND j.topic = t.name AND j.held_until >= now()
  )
  FROM unnest(orgs) o (id), unnest(topics) t (name), LATERAL (
    SELECT count(*) FROM (
      SELECT FROM outbox j
      WHERE j.org_id = o.id AND j.topic = t.name AND j.due_at <= now()
        AND (j.held_until IS NULL OR j.held_until < now())
      ORDER BY j.priority, j.due_at LIMIT most
    ) first
  ) waiting
  WHERE waiting.count > 0;
END $$;

-- Leases the tenant's next jobs, unless `slots` of its leases are held. It runs under row security.
-- `own_leases` are those of the calling worker, which knows that they are alive.
CREATE FUNCTION claim_jobs(
  org uuid, of_topic text, most int, slots int, new_lease uuid, own_leases uuid[], lease_time interval
) RETURNS SETOF outbox
LANGUAGE plpgsql SET search_path = public, pg_temp AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended('jobs:' || org || of_topic, 0));

  -- A dead worker's jobs go first, since others may be waiting for what they hold.
  UPDATE outbox SET lease = NULL, held_until = NULL, priority = -1
  WHERE id IN (
    SELECT id FROM outbox
    WHERE org_id = org AND topic = of_topic AND held_until < now() AND lease <> ALL (own_leases)
    FOR UPDATE SKIP LOCKED
  );

  IF slots <= (
    SELECT count(DISTINCT lease) FROM outbox
    WHERE org_id = org AND topic = of_topic AND held_until IS NOT NULL
  ) THEN
    RETURN;
  END IF;

  -- A job that was tried before runs alone, so that it fails no other. Urgent jobs share a batch
  -- only with their like.
  RETURN QUERY
  WITH next AS MATERIALIZED (
    SELECT id, priority, due_at, attempts FROM outbox
    WHERE org_id = org AND topic = of_topic AND due_at <= now() AND lease IS NULL
    ORDER BY priority, due_at LIMIT most FOR UPDATE SKIP LOCKED
  ), head AS (
    SELECT * FROM next ORDER BY priority, due_at LIMIT 1
  )
  UPDATE outbox j
  -- The backoff is set before the work too, so that a job which kills its worker backs off.
  SET lease = new_lease, held_until = clock_timestamp() + lease_time,
      attempts = j.attempts + 1, due_at = job_backoff_end(j.attempts + 1)
  WHERE j.id = ANY (ARRAY(
    SELECT next.id FROM next, head
    WHERE next.id = head.id
       OR (head.attempts = 0 AND next.attempts = 0 AND (next.priority < 0) = (head.priority < 0))
  ))
  RETURNING j.*;
END $$;

CREATE FUNCTION job_backoff_end(attempts int) RETURNS timestamptz
LANGUAGE sql AS $$
  SELECT clock_timestamp() + make_interval(secs => least(2 ^ least(attempts, 20), 600))
$$;

CREATE FUNCTION renew_leases(ids uuid[], leases uuid[], lease_time interval) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
  UPDATE outbox SET held_until = clock_timestamp() + lease_time
  WHERE id IN (SELECT id FROM outbox WHERE id = ANY (ids) AND lease = ANY (leases) FOR UPDATE SKIP LOCKED)
$$;

REVOKE ALL ON FUNCTION list_due_jobs, claim_jobs, job_backoff_end, renew_leases FROM PUBLIC;
GRANT EXECUTE ON FUNCTION list_due_jobs, claim_jobs, job_backoff_end, renew_leases TO rookery_app;

-- A delivery has one job for all its attempts. The latest attempt's is kept.
DELETE FROM outbox WHERE id IN (
  SELECT id FROM (
    SELECT id, row_number() OVER (
      PARTITION BY payload -> 'deliveryId' ORDER BY payload -> 'attempts' DESC, due_at
    ) AS place
    FROM outbox WHERE topic = 'webhook.deliver'
  ) ranked
  WHERE place > 1
);

-- Each judge task becomes a job with the task's id. Forced row security binds the owner too.
CREATE POLICY upgrade ON judge_tasks TO CURRENT_USER USING (true);

DELETE FROM outbox WHERE topic = 'judge.turn';

INSERT INTO outbox (id, org_id, topic, payload, due_at, priority)
SELECT id, org_id, CASE WHEN is_question THEN 'judge.question' ELSE 'judge.check' END,
       jsonb_build_object('jobId', job_id), available_at,
       CASE WHEN lease IS NULL THEN row_number() OVER (PARTITION BY job_id, is_question ORDER BY id) ELSE -1 END
FROM judge_tasks;

ALTER TABLE "judge_tasks" ADD COLUMN "is_asking" BOOLEAN NOT NULL DEFAULT false;

UPDATE judge_tasks SET is_asking = true WHERE is_question AND lease IS NOT NULL;

DROP POLICY upgrade ON judge_tasks;

ALTER TABLE "judge_tasks" DROP COLUMN "lease", DROP COLUMN "available_at", DROP COLUMN "faults";

ALTER TABLE "judge_jobs" DROP COLUMN "served_at";
