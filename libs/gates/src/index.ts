export { SigningKeys } from './attestation/signing-keys.js';
export { DefaultBranch } from './baseline/default-branch.js';
export { listBaselineSources, loadBaseline } from './baseline/find-baseline.js';
export { DecisionsService } from './decisions/decisions.service.js';
export { GatesModule } from './gates.module.js';
export * from './erasing.js';
