import { Body, Get, Post, Query } from '@nestjs/common';
import { Caller, type Idempotency, IdempotencyKey, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, ReceiptId, Responds, RunId } from '#platform';
import {
  AtRevision,
  CommitGateRequest,
  Decision,
  GateReadiness,
  GateRequest,
  NeededTrials,
  ReceiptGateRequest,
  Rewrites,
} from '#protocol';
import { GateService } from './gate.service.js';

@ApiController('Gate', 'v1')
export class GateController {
  constructor(private readonly gate: GateService) {}

  @Post('projects/:project/decisions')
  @Requires('gate:decide')
  @Responds('Decide whether a commit may ship, on all its runs', Decision, 201)
  gateCommit(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: CommitGateRequest }) request: CommitGateRequest,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Decision> {
    return this.gate.gateCommit(caller, project, request, key);
  }

  @Post('projects/:project/readiness')
  @Requires('gate:decide')
  @Responds('What the gate would still have to wait for, to answer this request', GateReadiness)
  readinessOfCommit(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: CommitGateRequest }) request: CommitGateRequest,
  ): Promise<GateReadiness> {
    return this.gate.readinessOfCommit(caller, project, request);
  }

  @Post('runs/:run/decisions')
  @Requires('gate:decide')
  @Responds('Decide whether a run may ship; the decision is stored and signed', Decision, 201)
  gateRun(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Body({ schema: GateRequest }) request: GateRequest,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Decision> {
    return this.gate.gateRun(caller, run, request, key);
  }

  @Post('runs/:run/needed-trials')
  @Requires('gate:decide')
  @Responds('Where more trials would let the gate decide; nothing is stored', NeededTrials)
  neededTrials(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Body({ schema: GateRequest }) request: GateRequest,
  ): Promise<NeededTrials> {
    return this.gate.neededTrials(caller, run, request);
  }

  @Post('receipts/:receipt/decisions')
  @Requires('gate:decide')
  @Responds('Decide on a receipt, as on a run of one scenario', Decision, 201)
  gateReceipt(
    @Caller() caller: Principal,
    @ReceiptId() receipt: string,
    @Body({ schema: ReceiptGateRequest }) request: ReceiptGateRequest,
    @IdempotencyKey() key: Idempotency,
  ): Promise<Decision> {
    return this.gate.gateReceipt(caller, receipt, request, key);
  }

  @Get('runs/:run/readiness')
  @Requires('evidence:read')
  @Responds('What the gate would still have to wait for', GateReadiness)
  readiness(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<GateReadiness> {
    return this.gate.readiness(caller, run, query);
  }

  @Get('runs/:run/rewrites')
  @Requires('evidence:read')
  @Responds('What a revision clears or drops of other versions of the run', Rewrites)
  listRewrites(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<Rewrites> {
    return this.gate.listRewrites(caller, run, query);
  }
}
