import { Argument, type Command, Option } from 'commander';
import {
  AutoJudgeMode,
  JudgeJobStatus,
  JudgeProvider,
  type NewReview,
  ReasoningEffort,
  ReviewDecision,
} from '#protocol';
import type { Invoke } from '../../context.js';
import { creditsOption } from '../credits/options.js';
import { timeoutOption, wholeNumber, withSecretOptions } from '../options.js';
import { cancelJob, listJobs, watchJob } from './jobs.js';
import { judge } from './judge.js';
import { listQueue, listReviews, review, showAgreement, showJudgement } from './reviews.js';
import { autoJudge, removeModel, setModel, showModel, testModel } from './settings.js';

const STALL = 'how long to wait without progress';

export function addJudgeCommands(program: Command, run: Invoke): void {
  withSecretOptions(program.command('judge'))
    .description("have the server judge a run's evidence, syncing it first if it is owed")
    .argument('[run]', 'a local or hosted id (default: the latest local run)')
    .option('--include-test', 'judge a test-mode run')
    .option('--budget <credits>', 'the most that this invocation may spend', creditsOption)
    .option('--estimate', 'show what it would cost, and judge nothing')
    .option('--retry', "ask again where the model's reply gave Unable to Verify")
    .addOption(timeoutOption(STALL))
    .action(run(judge));
  addJobCommands(program.command('judge-job'), run);
  addReviewCommands(program.command('review'), run);
  addModelCommands(program.command('judge-model'), run);
  program
    .command('auto-judge')
    .description("show or set which of the project's runs are judged as they are synced")
    .addArgument(new Argument('[mode]').choices(AutoJudgeMode.options))
    .option('--budget <credits>', 'the most that one run may cost', creditsOption)
    .action(run(autoJudge));
}

function addJobCommands(jobs: Command, run: Invoke): void {
  jobs.description('follow and cancel judging');
  jobs
    .command('list')
    .description("list the project's judge jobs, newest first")
    .addOption(new Option('--status <status>').choices(JudgeJobStatus.options))
    .option('--limit <count>', 'the most to list', wholeNumber, 50)
    .action(run(listJobs));
  jobs
    .command('watch <job>')
    .description('follow a job to its end, and exit as `judge` would')
    .addOption(timeoutOption(STALL))
    .action(run(watchJob));
  jobs
    .command('cancel <job>')
    .description('stop a job; what it has judged is kept')
    .action(run(cancelJob));
}

function addReviewCommands(reviews: Command, run: Invoke): void {
  reviews.description('settle where the uploaded verdict and the hosted judge disagree');
  reviews
    .command('list')
    .description('list the disagreements that wait for a review')
    .option('--all', 'list the settled ones too')
    .action(run(listQueue));
  reviews
    .command('show <run> <scenario>')
    .description("show the hosted judge's criteria and quotes beside the uploaded verdict")
    .option('--trial <number>', "which of the scenario's trials (default: the worst)", wholeNumber)
    .action(run(showJudgement));
  for (const decision of ReviewDecision.options) {
    reviews
      .command(`${decision} <run> <scenario>`)
      .description(`record that the hosted judge is ${decision === 'confirm' ? 'right' : 'wrong'}`)
      .requiredOption('--reason <text>', 'why')
      .option('--trial <number>', 'which trial, where the scenario has several', wholeNumber)
      .action(
        run(
          (context, id: string, scenario: string, { reason, trial }: Omit<NewReview, 'decision'>) =>
            review(context, id, scenario, { decision, reason, trial }),
        ),
      );
  }
  reviews
    .command('history')
    .description("list the project's reviews, newest first")
    .action(run(listReviews));
  reviews
    .command('agreement')
    .description('show how often reviewers confirmed the hosted judge')
    .action(run(showAgreement));
}

function addModelCommands(models: Command, run: Invoke): void {
  models.description('choose the model that judges for your org');
  models.command('show').description('show the model in use, and its price').action(run(showModel));
  models
    .command('set')
    .description("use your org's own model and key, and test them")
    .addOption(new Option('--provider <protocol>').choices(JudgeProvider.options))
    .requiredOption('--url <url>', "the API's base, which usually ends in /v1")
    .requiredOption('--model <name>', "the model's name at that provider")
    .option('--key-env <variable>', 'the environment variable that holds the key')
    .addOption(
      new Option('--effort <effort>', "how much it reasons (default: the provider's)").choices(
        ReasoningEffort.options,
      ),
    )
    .option('--input-price <credits>', 'to meter per million input tokens', creditsOption)
    .option('--output-price <credits>', 'to meter per million output tokens', creditsOption)
    .option(
      '--max-input-bytes <bytes>',
      'the longest prompt that the model reads whole',
      wholeNumber,
    )
    .option(
      '--max-output-tokens <tokens>',
      'the longest reply, its reasoning included',
      wholeNumber,
    )
    .action(run(setModel));
  models
    .command('test')
    .description('make one small call to the model in use, and say what is wrong')
    .action(run(testModel));
  models
    .command('remove')
    .description("forget your org's model and key, and use the operator's")
    .action(run(removeModel));
}
