import { Module } from '@nestjs/common';
import { IdentityModule } from '#identity';
import { SyncModule, TreesModule } from '#sync';
import { ReceiptSyncController } from './commit/receipt-sync.controller.js';
import { ReceiptSyncService } from './commit/receipt-sync.service.js';
import { LockedSpecsController } from './locks/locked-specs.controller.js';
import { LockedSpecsService } from './locks/locked-specs.service.js';
import { ReceiptsController } from './read/receipts.controller.js';
import { ReceiptsService } from './read/receipts.service.js';
import { FixesController } from './review/fixes.controller.js';
import { FixesService } from './review/fixes.service.js';
import { GradingThreads } from './verify/grading-threads.js';
import { ReceiptReader } from './verify/receipt-reader.js';
import { RegradeReceiptJob, VerifyReceiptJob } from './verify/verify-receipt.job.js';

@Module({
  imports: [IdentityModule, SyncModule],
  controllers: [ReceiptSyncController, ReceiptsController, LockedSpecsController, FixesController],
  providers: [ReceiptSyncService, ReceiptsService, ReceiptReader, LockedSpecsService, FixesService],
  exports: [ReceiptsService],
})
export class ReceiptsModule {}

@Module({
  imports: [TreesModule],
  providers: [ReceiptReader, GradingThreads, VerifyReceiptJob, RegradeReceiptJob],
})
export class ReceiptJobsModule {}
