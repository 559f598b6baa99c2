import { Get, Param, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds, RunId } from '#platform';
import {
  AgentParams,
  CompareQuery,
  Comparison,
  Grid,
  GridQuery,
  ResultParams,
  ScenarioComparison,
  TrendQuery,
  Trends,
} from '#protocol';
import { CompareService } from './compare.service.js';
import { TrendsService } from './trends.service.js';

@ApiController('Compare and trends', 'v1')
export class TrendsController {
  constructor(
    private readonly comparisons: CompareService,
    private readonly trends: TrendsService,
  ) {}

  @Get('runs/:run/compare')
  @Requires('evidence:read')
  @Responds('What changed from a base run to this one', Comparison)
  compare(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: CompareQuery }) query: CompareQuery,
  ): Promise<Comparison> {
    return this.comparisons.compare(caller, run, query);
  }

  @Get('runs/:run/compare/:scenario')
  @Requires('evidence:read')
  @Responds('One scenario in two runs, with the changes to its definition', ScenarioComparison)
  compareOne(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Query({ schema: CompareQuery }) query: CompareQuery,
  ): Promise<ScenarioComparison> {
    return this.comparisons.compareOne(caller, params, query);
  }

  @Get('projects/:project/agents/:agent/trends')
  @Requires('evidence:read')
  @Responds("An agent's rates over time, flaky scenarios, pass^k and untested areas", Trends)
  get(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: TrendQuery }) query: TrendQuery,
  ): Promise<Trends> {
    return this.trends.get(caller, params, query);
  }

  @Get('projects/:project/agents/:agent/grid')
  @Requires('evidence:read')
  @Responds("An agent's outcomes, a row for each scenario and a column for each run", Grid)
  grid(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: GridQuery }) query: GridQuery,
  ): Promise<Grid> {
    return this.trends.grid(caller, params, query);
  }
}
