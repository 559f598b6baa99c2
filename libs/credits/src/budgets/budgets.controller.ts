import { Body, Delete, Get, Put, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, pathParam, ProjectId, Responds } from '#platform';
import {
  Budget,
  BudgetQuery,
  BudgetRemoval,
  BudgetSettings,
  Name,
  type Page,
  pageOf,
} from '#protocol';
import { BudgetsService } from './budgets.service.js';

const TokenName = pathParam(
  'token',
  Name.describe('The id or name of a token or of a CI trust; never its secret'),
);
const MemberName = pathParam('member', Name.describe('An id or an email address'));

@ApiController('Budgets', 'v1')
export class BudgetsController {
  constructor(private readonly budgets: BudgetsService) {}

  @Get('budgets')
  @Requires('credits:read')
  @Responds("Budgets, with this month's spending", pageOf(Budget))
  list(
    @Caller() caller: Principal,
    @Query({ schema: BudgetQuery }) query: BudgetQuery,
  ): Promise<Page<Budget>> {
    return this.budgets.list(caller, query);
  }

  @Put('budgets/org')
  @Requires('credits:manage')
  @Responds("Set the org's monthly budget", Budget)
  setForOrg(
    @Caller() caller: Principal,
    @Body({ schema: BudgetSettings }) settings: BudgetSettings,
  ): Promise<Budget> {
    return this.budgets.set(caller, { scope: 'org', name: caller.orgId }, settings);
  }

  @Delete('budgets/org')
  @Requires('credits:manage')
  @Responds("Remove the org's budget", BudgetRemoval)
  removeForOrg(@Caller() caller: Principal): Promise<BudgetRemoval> {
    return this.budgets.remove(caller, { scope: 'org', name: caller.orgId });
  }

  @Put('projects/:project/budget')
  @Requires('credits:manage')
  @Responds("Set a project's monthly budget", Budget)
  setForProject(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: BudgetSettings }) settings: BudgetSettings,
  ): Promise<Budget> {
    return this.budgets.set(caller, { scope: 'project', name: project }, settings);
  }

  @Delete('projects/:project/budget')
  @Requires('credits:manage')
  @Responds("Remove a project's budget", BudgetRemoval)
  removeForProject(
    @Caller() caller: Principal,
    @ProjectId() project: string,
  ): Promise<BudgetRemoval> {
    return this.budgets.remove(caller, { scope: 'project', name: project });
  }

  @Put('members/:member/budget')
  @Requires('credits:manage')
  @Responds("Set a member's monthly budget", Budget)
  setForMember(
    @Caller() caller: Principal,
    @MemberName() member: string,
    @Body({ schema: BudgetSettings }) settings: BudgetSettings,
  ): Promise<Budget> {
    return this.budgets.set(caller, { scope: 'member', name: member }, settings);
  }

  @Delete('members/:member/budget')
  @Requires('credits:manage')
  @Responds("Remove a member's budget", BudgetRemoval)
  removeForMember(
    @Caller() caller: Principal,
    @MemberName() member: string,
  ): Promise<BudgetRemoval> {
    return this.budgets.remove(caller, { scope: 'member', name: member });
  }

  @Put('tokens/:token/budget')
  @Requires('credits:manage')
  @Responds("Set a token's or a CI trust's monthly budget", Budget)
  setForToken(
    @Caller() caller: Principal,
    @TokenName() token: string,
    @Body({ schema: BudgetSettings }) settings: BudgetSettings,
  ): Promise<Budget> {
    return this.budgets.set(caller, { scope: 'token', name: token }, settings);
  }

  @Delete('tokens/:token/budget')
  @Requires('credits:manage')
  @Responds("Remove a token's or a CI trust's budget", BudgetRemoval)
  removeForToken(@Caller() caller: Principal, @TokenName() token: string): Promise<BudgetRemoval> {
    return this.budgets.remove(caller, { scope: 'token', name: token });
  }
}
