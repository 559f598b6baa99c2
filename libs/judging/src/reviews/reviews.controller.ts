import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import {
  Disagreement,
  JudgeAgreement,
  NewReview,
  OpenReviews,
  type Page,
  pageOf,
  ResultParams,
  Review,
  ReviewQuery,
  ReviewQueueQuery,
} from '#protocol';
import { ReviewsService } from './reviews.service.js';

@ApiController('Reviews', 'v1')
export class ReviewsController {
  constructor(private readonly reviews: ReviewsService) {}

  @Post('runs/:run/judgements/:scenario/reviews')
  @Requires('review:write')
  @Responds('Confirm or overrule the hosted judge', Review, 201)
  add(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Body({ schema: NewReview }) body: NewReview,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Review> {
    return this.reviews.add(caller, params, body, key);
  }

  @Get('projects/:project/reviews')
  @Requires('evidence:read')
  @Responds("A project's reviews, newest first", pageOf(Review))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: ReviewQuery }) query: ReviewQuery,
  ): Promise<Page<Review>> {
    return this.reviews.list(caller, project, query);
  }

  @Get('projects/:project/review-queue')
  @Requires('evidence:read')
  @Responds(
    'Results on which the uploaded verdict and the hosted judge disagree',
    pageOf(Disagreement),
  )
  queue(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: ReviewQueueQuery }) query: ReviewQueueQuery,
  ): Promise<Page<Disagreement>> {
    return this.reviews.queue(caller, project, query);
  }

  @Get('review-queue')
  @Requires('evidence:read')
  @Responds('How many disagreements await review in each project', OpenReviews)
  countOpen(@Caller() caller: Principal): Promise<OpenReviews> {
    return this.reviews.countOpen(caller);
  }

  @Get('projects/:project/judging/agreement')
  @Requires('evidence:read')
  @Responds('How often reviewers confirmed the hosted judge', JudgeAgreement)
  agreement(@Caller() caller: Principal, @ProjectId() project: string): Promise<JudgeAgreement> {
    return this.reviews.agreement(caller, project);
  }
}
