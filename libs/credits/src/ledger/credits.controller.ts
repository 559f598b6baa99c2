import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds } from '#platform';
import {
  CreditAlert,
  CreditsQuery,
  CreditSummary,
  LedgerEntry,
  LedgerQuery,
  type Page,
  pageOf,
  PageQuery,
} from '#protocol';
import { CreditsService } from './credits.service.js';

@ApiController('Credits', 'v1/credits')
export class CreditsController {
  constructor(private readonly credits: CreditsService) {}

  @Get()
  @Requires('credits:read')
  @Responds('The balance, and the budgets that bind the caller', CreditSummary)
  standing(
    @Caller() caller: Principal,
    @Query({ schema: CreditsQuery }) query: CreditsQuery,
  ): Promise<CreditSummary> {
    return this.credits.summary(caller, query);
  }

  @Get('ledger')
  @Requires('credits:read')
  @Responds("The ledger's entries, newest first", pageOf(LedgerEntry))
  entries(
    @Caller() caller: Principal,
    @Query({ schema: LedgerQuery }) query: LedgerQuery,
  ): Promise<Page<LedgerEntry>> {
    return this.credits.entries(caller, query);
  }

  @Get('alerts')
  @Requires('credits:manage')
  @Responds('Thresholds reached and calls refused, newest first', pageOf(CreditAlert))
  alerts(
    @Caller() caller: Principal,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<CreditAlert>> {
    return this.credits.alerts(caller, query);
  }
}
