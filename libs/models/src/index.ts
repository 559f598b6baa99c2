export { type CallId, type MeteredCall, MeteredModel } from './metered-model.js';
export { forgetModelCalls, presentModelCall, readModelCalls } from './model-calls.js';
export type { ModelReply } from './model-client.js';
export { findModel, type ModelInUse } from './model-in-use.js';
export type { Purpose } from './model-request.js';
export { MeteredModelModule, ModelsModule } from './models.module.js';
export { likelyCost, worstCost } from './pricing.js';
export {
  MAX_RETRY_AFTER_MS,
  OWN_FAULT,
  type ProviderFailure,
  retryDelayMs,
} from './provider-failure.js';
