import { Module } from '@nestjs/common';
import { IdentityModule } from '#identity';
import { ReceiptsModule } from '#receipts';
import { RunsModule } from '#runs';
import { SyncModule } from '#sync';
import { KeysController } from './attestation/keys.controller.js';
import { SigningKeys } from './attestation/signing-keys.js';
import { BaselineController } from './baseline/baseline.controller.js';
import { BaselineService } from './baseline/baseline.service.js';
import { DecisionsController } from './decisions/decisions.controller.js';
import { DecisionsService } from './decisions/decisions.service.js';
import { GateController } from './decisions/gate.controller.js';
import { GateService } from './decisions/gate.service.js';
import { PolicyController } from './policy/policy.controller.js';
import { PolicyService } from './policy/policy.service.js';
import { RetirementsController } from './retirements/retirements.controller.js';
import { RetirementsService } from './retirements/retirements.service.js';
import { WaiversController } from './waivers/waivers.controller.js';
import { WaiversService } from './waivers/waivers.service.js';

@Module({
  imports: [IdentityModule, SyncModule, RunsModule, ReceiptsModule],
  controllers: [
    GateController,
    DecisionsController,
    PolicyController,
    WaiversController,
    RetirementsController,
    BaselineController,
    KeysController,
  ],
  providers: [
    GateService,
    DecisionsService,
    PolicyService,
    WaiversService,
    RetirementsService,
    BaselineService,
    SigningKeys,
  ],
  exports: [DecisionsService],
})
export class GatesModule {}
