CREATE TYPE "webhook_format" AS ENUM ('signed', 'slack');

ALTER TABLE "webhooks"
  ADD COLUMN "format" "webhook_format" NOT NULL DEFAULT 'signed',
  ADD COLUMN "project_ids" UUID[] DEFAULT ARRAY[]::UUID[];

ALTER TABLE "webhook_deliveries" ADD COLUMN "project_id" UUID;

CREATE INDEX "webhook_deliveries_project_id_idx" ON "webhook_deliveries"("project_id");

CREATE TABLE "webhook_facts" (
    "org_id" UUID NOT NULL,
    "webhook_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "subject" TEXT NOT NULL,
    "state" TEXT NOT NULL,

    CONSTRAINT "webhook_facts_pkey" PRIMARY KEY ("webhook_id","project_id","subject")
);

CREATE INDEX "webhook_facts_project_id_idx" ON "webhook_facts"("project_id");

CALL isolate_by_tenant('webhook_facts');
CALL belongs_to('webhook_facts', 'webhook_id', 'webhooks');
CALL belongs_to('webhook_facts', 'project_id', 'projects');
CALL belongs_to('webhook_deliveries', 'project_id', 'projects');
