export { eraseAnalyses } from './analyses/analysis-rows.js';
export { FailureJobsModule, FailuresModule } from './failures.module.js';
