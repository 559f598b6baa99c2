import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Invoke } from '../../context.js';
import { timeoutOption, wholeNumber, withSecretOptions } from '../options.js';
import { fetchKeys, verifyAttestation } from './attest.js';
import { pinBaseline, showBaselines, unpinBaseline } from './baseline.js';
import { listDecisions, showDecision } from './decisions.js';
import { gate, type GateOptions } from './gate.js';
import { listPolicyVersions, setPolicy, showPolicy } from './policy.js';
import { idList, withSettingFlags } from './setting-flags.js';
import { addWaiver, expiry, listWaivers, revokeWaiver } from './waivers.js';

const WAIT_SECONDS = 120;
const DECISIONS_LISTED = 20;

export function addGateCommands(program: Command, run: Invoke): void {
  const command = program
    .command('gate')
    .description(
      "decide by the project's policy whether a commit may ship; flags can only tighten it",
    )
    .argument('[run]', 'only the scenarios of this run, by a local or hosted id')
    .option('--only <ids>', 'only these scenarios, as ID or AGENT/ID', someIds)
    .option('--class <names>', 'only scenarios of these classes', someIds)
    .option('--category <names>', 'only scenarios of these categories', someIds)
    .option('--tag <names>', 'only scenarios with one of these tags', someIds)
    .option('--profile <id>', 'only the runs of this profile')
    .option(
      '--expect <ids>',
      'scenarios that must be in the run and pass, parted by commas',
      someIds,
    )
    .option('--comment', 'keep a comment on the pull or merge request up to date')
    .option('--include-test', 'send test-mode runs too')
    .addOption(
      new Option(
        '--receipt <file>',
        'gate a receipt instead, by its file, its folder or its id',
      ).conflicts(['only', 'class', 'category', 'tag', 'profile']),
    );
  withSettingFlags(withSyncOptions(withReportOptions(command)), 'tighten').action(
    run((context, id: string | undefined, options: GateOptions) => {
      if (id !== undefined && options.receipt !== undefined) {
        command.error('error: name a run or a receipt, not both');
      }
      return gate(context, { ...options, run: id });
    }),
  );

  addPolicyCommands(program.command('policy').description('show and change the gate policy'), run);
  addWaiverCommands(
    program.command('waiver').description('let a known failure past the gate'),
    run,
  );
  addBaselineCommands(program.command('baseline').description('what runs are compared with'), run);
  addDecisionCommands(program.command('decision').description("read the gate's decisions"), run);
  addAttestCommands(program.command('attest').description('check signed decisions'), run);
}

function addPolicyCommands(policy: Command, run: Invoke): void {
  policy
    .command('show')
    .description("show the project's policy")
    .argument('[version]', 'an earlier version')
    .action(run(showPolicy));
  withSettingFlags(policy.command('set'), 'set')
    .description('change settings, as a new version; --no-FLAG turns a switch off')
    .option(
      '--required-scenarios <ids>',
      'as ID or AGENT/ID, parted by commas; "" for none',
      idList,
    )
    .option('--reset', 'start from the default policy')
    .option('--note <text>', 'why')
    .action(run(setPolicy));
  policy
    .command('history')
    .description('list who changed what, newest first')
    .action(run(listPolicyVersions));
}

function addWaiverCommands(waiver: Command, run: Invoke): void {
  waiver
    .command('add')
    .description('waive a scenario, with you as the approver')
    .argument('<scenario>', 'its id')
    .requiredOption('--reason <text>', 'why it may ship')
    .requiredOption('--expires <when>', 'as 14d or 2031-01-31', expiry)
    .option('--compromise', 'cover a compromise too')
    .option('--receipts', "it is a receipt's scenario, not an agent's")
    .action(run(addWaiver));
  waiver
    .command('list')
    .description('list the waivers in force')
    .option('--all', 'expired and revoked ones too')
    .action(run((context, { all = false }: { all?: boolean }) => listWaivers(context, all)));
  waiver
    .command('revoke')
    .description('end a waiver now')
    .argument('<id>', 'as `waiver list` shows it')
    .action(run(revokeWaiver));
}

function addBaselineCommands(baseline: Command, run: Invoke): void {
  baseline.command('show').description("show each agent's baseline").action(run(showBaselines));
  withSyncOptions(baseline.command('pin'))
    .description("make a run its agent's baseline")
    .argument('<run>', 'a local or hosted id')
    .action(run(pinBaseline));
  baseline
    .command('unpin')
    .description('go back to the latest passing run on the default branch')
    .action(run(unpinBaseline));
}

function addDecisionCommands(decision: Command, run: Invoke): void {
  decision
    .command('list')
    .description("list the project's decisions, newest first")
    .option('--commit <sha>', 'only those on this commit')
    .option('--limit <count>', 'how many', wholeNumber, DECISIONS_LISTED)
    .action(run(listDecisions));
  withReportOptions(decision.command('show'))
    .description('show a decision, and write its files again')
    .argument('<id>', 'as `decision list` shows it')
    .action(run(showDecision));
}

function addAttestCommands(attest: Command, run: Invoke): void {
  attest
    .command('verify')
    .description('check an attestation offline; exits 0 only for a valid pass')
    .argument('<file>', 'as `gate --attestation` wrote it')
    .requiredOption('--key <file>', "the server's public keys, as a JWKS")
    .option(
      '--evidence <path>',
      "the run's folder or the receipt, whose bytes must be those attested",
    )
    .option('--org <slug>', 'whose it must be, with --project (default: as the key file says)')
    .option('--allow-partial', 'accept a decision on a part of the suite')
    .option('--commit <sha>', 'it must have been decided for this commit')
    .action(run(verifyAttestation));
  attest
    .command('keys')
    .description("fetch the server's public keys, and note whose decisions to expect")
    .argument('[file]', 'where to write them (default: standard output)')
    .action(run(fetchKeys));
}

function withReportOptions(command: Command): Command {
  return command
    .option('--attestation <file>', 'write the signed decision')
    .option('--junit <file>', 'write JUnit XML')
    .option('--summary <file>', 'write a Markdown summary');
}

function withSyncOptions(command: Command): Command {
  const meaning = 'how long to wait for verification, and for any one request';
  return withSecretOptions(command).addOption(timeoutOption(meaning, WAIT_SECONDS));
}

/** An unset variable in `--expect "$IDS"` must not switch the check off. */
function someIds(text: string, earlier?: string[]): string[] {
  if (idList(text).length === 0) throw new InvalidArgumentError('It names nothing.');
  return idList(text, earlier);
}
