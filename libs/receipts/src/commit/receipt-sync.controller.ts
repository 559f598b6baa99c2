import { Body, Post } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { DeletedReceipts, ReceiptLookup, ReceiptsCommit, ReceiptsCommitted } from '#protocol';
import { ReceiptSyncService } from './receipt-sync.service.js';

@ApiController('Sync', 'v1/projects/:project/sync/receipts')
export class ReceiptSyncController {
  constructor(private readonly receipts: ReceiptSyncService) {}

  @Post('lookup')
  @Requires('evidence:write')
  @Responds('Which of these receipts are deleted, and so need not be sent', DeletedReceipts)
  lookUp(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: ReceiptLookup }) body: ReceiptLookup,
  ): Promise<DeletedReceipts> {
    return this.receipts.lookUp(caller, project, body);
  }

  @Post()
  @Requires('evidence:write')
  @Responds('Commit receipts, and queue their verification', ReceiptsCommitted)
  commit(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: ReceiptsCommit }) body: ReceiptsCommit,
  ): Promise<ReceiptsCommitted> {
    return this.receipts.commit(caller, project, body);
  }
}
