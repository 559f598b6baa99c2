-- The regrade that an earlier migration queues fills it for stored runs.
ALTER TABLE "results" ADD COLUMN "exchange" JSONB;
