import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Public, Requires } from '#identity';
import { ApiController, ProjectId, ReceiptId, Responds } from '#platform';
import {
  HostedReceipt,
  type Page,
  pageOf,
  ReceiptDetail,
  ReceiptJsonSchema,
  ReceiptQuery,
} from '#protocol';
import { receiptJsonSchema } from '#twin';
import { ReceiptsService } from './receipts.service.js';

@ApiController('Receipts', 'v1')
export class ReceiptsController {
  private readonly jsonSchema = receiptJsonSchema();

  constructor(private readonly receipts: ReceiptsService) {}

  @Get('projects/:project/receipts')
  @Requires('evidence:read')
  @Responds("A project's receipts, the last uploaded first", pageOf(HostedReceipt))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: ReceiptQuery }) query: ReceiptQuery,
  ): Promise<Page<HostedReceipt>> {
    return this.receipts.list(caller, project, query);
  }

  @Get('receipts/:receipt')
  @Requires('evidence:read')
  @Responds('One receipt, as the server graded it', ReceiptDetail)
  get(@Caller() caller: Principal, @ReceiptId() receipt: string): Promise<ReceiptDetail> {
    return this.receipts.get(caller, receipt);
  }

  @Get('schemas/receipt-v1.json')
  @Public()
  @Responds('The JSON Schema of rookery/receipt-v1', ReceiptJsonSchema)
  schema(): Record<string, unknown> {
    return this.jsonSchema;
  }
}
