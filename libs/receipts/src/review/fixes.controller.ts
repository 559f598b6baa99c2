import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, ReceiptId, Responds } from '#platform';
import {
  FixReview,
  FixReviewQuery,
  FixTask,
  HostedComparison,
  NewFixReview,
  type Page,
  pageOf,
  ReceiptPairQuery,
} from '#protocol';
import { FixesService } from './fixes.service.js';

@ApiController('Receipts', 'v1')
export class FixesController {
  constructor(private readonly fixes: FixesService) {}

  @Get('receipts/:receipt/task')
  @Requires('evidence:read')
  @Responds('"Fix & retest": a coding task made from the evidence', FixTask)
  writeTask(@Caller() caller: Principal, @ReceiptId() receipt: string): Promise<FixTask> {
    return this.fixes.writeTask(caller, receipt);
  }

  @Get('receipts/:receipt/comparison')
  @Requires('evidence:read')
  @Responds('This receipt against an earlier one, with every confounder', HostedComparison)
  compare(
    @Caller() caller: Principal,
    @ReceiptId() receipt: string,
    @Query({ schema: ReceiptPairQuery }) query: ReceiptPairQuery,
  ): Promise<HostedComparison> {
    return this.fixes.compare(caller, { before: query.before, after: receipt });
  }

  @Post('receipts/:receipt/reviews')
  @Requires('review:write')
  @Responds('Approve or reject this receipt as the fix of an earlier one', FixReview, 201)
  review(
    @Caller() caller: Principal,
    @ReceiptId() receipt: string,
    @Body({ schema: NewFixReview }) body: NewFixReview,
    @IdempotencyKey() key: Idempotency,
  ): Promise<FixReview> {
    return this.fixes.review(caller, receipt, body, key);
  }

  @Get('projects/:project/fix-reviews')
  @Requires('evidence:read')
  @Responds("A project's reviews of fixes, newest first", pageOf(FixReview))
  listReviews(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: FixReviewQuery }) query: FixReviewQuery,
  ): Promise<Page<FixReview>> {
    return this.fixes.listReviews(caller, project, query);
  }
}
