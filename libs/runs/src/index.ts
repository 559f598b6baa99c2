export { ResultsService } from './read/results.service.js';
export {
  requireRevision,
  requireRun,
  type RevisionRow,
  type RunRow,
  RunsService,
} from './read/runs.service.js';
export * from './stored/tested-runs.js';
export { listFindings } from './read/finding-rows.js';
export { Assessor } from './trials/assessor.js';
export {
  listFailures,
  listJudgedResults,
  readExamples,
  type ScenarioKey,
} from './trials/failure-rows.js';
export { recordAssessments } from './trials/record-assessments.js';
export { TrialReader } from './trials/trial-reader.js';
export { listAssessedTrials, listVerdictPaths, TRIALS } from './trials/trial-rows.js';
export { FormatsModule, RunJobsModule, RunsModule } from './runs.module.js';
export * from './trends/index.js';
export { expediteVerification, holdVerifications, verifyRunsAgain } from './verify/verify-again.js';
export { underCurrentRules } from './verify/regrade.js';
export { RUN_REGRADED, RUN_VERIFIED, VerifyRunJob } from './verify/verify-run.job.js';
export * from './stored/stored-runs.js';
export { TrialCounter } from './stored/trial-counter.js';
