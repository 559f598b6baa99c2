import { Body, Get, Patch, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import {
  GatePolicy,
  GatePolicyChange,
  GatePolicyQuery,
  type Page,
  pageOf,
  PageQuery,
} from '#protocol';
import { PolicyService } from './policy.service.js';

@ApiController('Gate', 'v1/projects/:project/policy')
export class PolicyController {
  constructor(private readonly policies: PolicyService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("A project's gate policy", GatePolicy)
  get(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: GatePolicyQuery }) query: GatePolicyQuery,
  ): Promise<GatePolicy> {
    return this.policies.get(caller, project, query);
  }

  @Patch()
  @Requires('gate:manage')
  @Responds('Change settings of the policy, as a new version', GatePolicy)
  change(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: GatePolicyChange }) change: GatePolicyChange,
  ): Promise<GatePolicy> {
    return this.policies.change(caller, project, change);
  }

  @Get('versions')
  @Requires('evidence:read')
  @Responds('The saved versions of the policy, newest first', pageOf(GatePolicy))
  listVersions(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<GatePolicy>> {
    return this.policies.listVersions(caller, project, query);
  }
}
