import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, DecisionId, ProjectId, Responds } from '#platform';
import {
  Decision,
  DecisionChanges,
  DecisionQuery,
  DecisionSummary,
  DsseEnvelope,
  type Page,
  pageOf,
} from '#protocol';
import { DecisionsService } from './decisions.service.js';

@ApiController('Gate', 'v1')
export class DecisionsController {
  constructor(private readonly decisions: DecisionsService) {}

  @Get('projects/:project/decisions')
  @Requires('evidence:read')
  @Responds("A project's gate decisions, newest first", pageOf(DecisionSummary))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: DecisionQuery }) query: DecisionQuery,
  ): Promise<Page<DecisionSummary>> {
    return this.decisions.list(caller, project, query);
  }

  @Get('decisions/:decision')
  @Requires('evidence:read')
  @Responds('One decision, with every reason', Decision)
  get(@Caller() caller: Principal, @DecisionId() decision: string): Promise<Decision> {
    return this.decisions.get(caller, decision);
  }

  @Get('decisions/:decision/changes')
  @Requires('evidence:read')
  @Responds("A decision's outcomes against the present baselines", DecisionChanges)
  getChanges(
    @Caller() caller: Principal,
    @DecisionId() decision: string,
  ): Promise<DecisionChanges> {
    return this.decisions.getChanges(caller, decision);
  }

  @Get('decisions/:decision/attestation')
  @Requires('evidence:read')
  @Responds('A decision as a signed in-toto statement', DsseEnvelope)
  getAttestation(
    @Caller() caller: Principal,
    @DecisionId() decision: string,
  ): Promise<DsseEnvelope> {
    return this.decisions.getAttestation(caller, decision);
  }
}
