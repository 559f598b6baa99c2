CREATE TABLE "search_texts" (
    "org_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "revision_id" UUID NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "place" INTEGER NOT NULL,
    "trial" INTEGER NOT NULL,
    "scenario_id" TEXT NOT NULL,
    "terms" INTEGER[],
    "passages" JSON NOT NULL,

    CONSTRAINT "search_texts_pkey" PRIMARY KEY ("revision_id","place")
);

CREATE TABLE "search_backlog" (
    "revision_id" UUID NOT NULL,
    "org_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "ticket" UUID NOT NULL DEFAULT gen_random_uuid(),
    "done" INTEGER NOT NULL DEFAULT 0,
    "is_apart" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "search_backlog_pkey" PRIMARY KEY ("revision_id")
);

CREATE INDEX "search_texts_project_id_started_at_revision_id_place_idx" ON "search_texts"("project_id", "started_at", "revision_id", "place");
CREATE INDEX "search_texts_terms_idx" ON "search_texts" USING GIN ("terms");
CREATE INDEX "search_backlog_org_id_revision_id_idx" ON "search_backlog"("org_id", "revision_id");
CREATE INDEX "run_revisions_verified_at_idx" ON "run_revisions"("verified_at");

-- Hashes do not compress, and no plan depends on their statistics, which are slow to gather.
ALTER TABLE search_texts ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0;

CALL belongs_to('search_texts', 'revision_id', 'run_revisions');
CALL belongs_to('search_backlog', 'revision_id', 'run_revisions');

SET LOCAL app.whole_instance = 'on';
INSERT INTO search_backlog (revision_id, org_id, project_id)
SELECT v.id, v.org_id, r.project_id
FROM runs r JOIN run_revisions v ON v.id = r.latest_id WHERE v.verification <> 'pending';

INSERT INTO outbox (id, org_id, topic, payload)
SELECT gen_random_uuid(), org_id, 'search.index', '{}' FROM search_backlog GROUP BY org_id;

CALL isolate_by_tenant('search_texts');
CALL isolate_by_tenant('search_backlog');

-- A trigger, so that a purge through a replica of the earlier release clears the index too.
CREATE FUNCTION follow_verification() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.verification = 'pending' THEN
    -- First, since it waits for a job that is storing texts, which must go too.
    DELETE FROM search_backlog WHERE revision_id = NEW.id;
    DELETE FROM search_texts WHERE revision_id = NEW.id;
  ELSE
    INSERT INTO search_backlog (revision_id, org_id, project_id)
    SELECT NEW.id, org_id, project_id FROM runs WHERE id = NEW.run_id;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER follow_verification AFTER UPDATE OF verification ON run_revisions FOR EACH ROW
WHEN ((OLD.verification = 'pending') <> (NEW.verification = 'pending'))
EXECUTE FUNCTION follow_verification();

-- Under a tenant's policy Postgres will not use a GIN index, since `@>` is not leakproof. So this
-- function reads as the owner, and checks the org itself. It gives only keys: the texts are then
-- read under row security. The subquery leaves the planner no other index to choose.
CREATE POLICY owner ON search_texts FOR SELECT TO CURRENT_USER USING (true);

CREATE FUNCTION find_search_hits(project uuid, wanted int[], most int)
RETURNS TABLE (started_at timestamptz, revision_id uuid, place int)
LANGUAGE sql STABLE SECURITY DEFINER
SET search_path = public, pg_temp SET enable_seqscan = off SET work_mem = '64MB' AS $$
  SELECT started_at, revision_id, place
  FROM (SELECT org_id, project_id, started_at, revision_id, place
        FROM search_texts WHERE terms @> wanted OFFSET 0) hits
  WHERE org_id = nullif(current_setting('app.org', true), '')::uuid AND project_id = project
  LIMIT most
$$;

REVOKE ALL ON FUNCTION find_search_hits FROM PUBLIC;
GRANT EXECUTE ON FUNCTION find_search_hits TO rookery_app;
