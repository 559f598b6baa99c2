CREATE TABLE "failure_analyses" (
    "id" UUID NOT NULL,
    "org_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "revision_id" UUID NOT NULL,
    "group_id" TEXT NOT NULL,
    "request_id" UUID NOT NULL,
    "position" INTEGER NOT NULL,
    "member_id" UUID,
    "token_id" UUID,
    "budget" BIGINT,
    "retry" BOOLEAN NOT NULL,
    "scenario_ids" TEXT[],
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "status" TEXT NOT NULL DEFAULT 'pending',
    "message" TEXT,
    "hypothesis" JSONB,
    "spent" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "failure_analyses_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "failure_analyses_revision_id_group_id_key" ON "failure_analyses"("revision_id", "group_id");
CREATE INDEX "failure_analyses_request_id_idx" ON "failure_analyses"("request_id");
CREATE INDEX "failure_analyses_project_id_idx" ON "failure_analyses"("project_id");

CALL isolate_by_tenant('failure_analyses');
CALL belongs_to('failure_analyses', 'project_id', 'projects');
