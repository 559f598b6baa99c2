ALTER TABLE "ci_trusts" ADD COLUMN "owner_id" TEXT;
