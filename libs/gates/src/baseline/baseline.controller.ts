import { Body, Delete, Get, Param, Put } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds, RunId } from '#platform';
import { AgentParams, BaselineAnswer, BaselinePin } from '#protocol';
import { BaselineService } from './baseline.service.js';

const OF_AGENT = 'projects/:project/agents/:agent/baseline';

@ApiController('Gate', 'v1')
export class BaselineController {
  constructor(private readonly baselines: BaselineService) {}

  @Get('runs/:run/baseline')
  @Requires('evidence:read')
  @Responds('The run and revision that the gate compares this run with', BaselineAnswer)
  ofRun(@Caller() caller: Principal, @RunId() run: string): Promise<BaselineAnswer> {
    return this.baselines.ofRun(caller, run);
  }

  @Get(OF_AGENT)
  @Requires('evidence:read')
  @Responds("The baseline of an agent's next run", BaselineAnswer)
  ofAgent(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
  ): Promise<BaselineAnswer> {
    return this.baselines.ofAgent(caller, params);
  }

  @Put(OF_AGENT)
  @Requires('gate:manage')
  @Responds("Pin a run as an agent's baseline", BaselineAnswer)
  pin(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Body({ schema: BaselinePin }) pin: BaselinePin,
  ): Promise<BaselineAnswer> {
    return this.baselines.pin(caller, params, pin);
  }

  @Delete(OF_AGENT)
  @Requires('gate:manage')
  @Responds('Go back to the latest passing run on the default branch', BaselineAnswer)
  unpin(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
  ): Promise<BaselineAnswer> {
    return this.baselines.unpin(caller, params);
  }
}
