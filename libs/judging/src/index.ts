export { expediteJudging, isJudgingUnderWay } from './jobs/under-way.js';
export { JudgingJobsModule, JudgingModule } from './judging.module.js';
export { HostedAssessor } from './results/hosted-assessor.js';
export * from './results/erase-judgements.js';
