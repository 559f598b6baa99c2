// What every format's run goes through, on the server and in the CLI alike.
import {
  type Assessment,
  assessUpload,
  completionOf,
  type CountedTrial,
  type FileSource,
  finding,
  gravestFirst,
  isEvidence,
  measureRun,
  NO_PINS,
  type RecordLimits,
  type RunTally,
  settle,
  type Settled,
  tallyRun,
  toTrial,
  toUnjudgeableCase,
  type Trial,
  type TrialCase,
  verificationOf,
} from '#core';
import type { Completion, Finding, RunClaims, RunMetrics, RunPins, Verification } from '#protocol';
import {
  CLOSED_TRIAL,
  type Format,
  type OpenTrial,
  type RunIdentity,
  type RunPlace,
  type TrialRef,
} from './format.js';

/** A trial with the one assessment that its own files give. */
export interface ReadTrial {
  trial: Trial;
  uploaded: Assessment;
  settled: Settled;
}

export interface ReadRun extends RunTally {
  completion: Completion;
  verification: Exclude<Verification, 'pending'>;
  metrics: RunMetrics;
  claimed: RunClaims | null;
  pins: RunPins;
  /** Gravest first. */
  findings: Finding[];
  /** Every trial, without its text. */
  counted: CountedTrial[];
}

export function identifyRun(
  format: Format,
  folder: string,
  header: Uint8Array | undefined,
  limits: RecordLimits,
): RunIdentity {
  const unknown = { name: null, created: null, startedAt: null, profileId: null, planned: 0 };
  return {
    ...unknown,
    localId: folder,
    testMode: false,
    tested: null,
    agentVersion: null,
    shard: null,
    unselected: [],
    ...format.identify?.(folder, header, limits),
  };
}

export async function readRun(
  format: Format,
  source: FileSource,
  place: RunPlace,
  onTrials: (trials: ReadTrial[]) => Promise<void> | void,
): Promise<ReadRun> {
  const counted: (CountedTrial & Parameters<typeof measureRun>[0][number])[] = [];
  const purged = new Set(source.purged?.map(({ path }) => path));
  const reading = await format.read(source, place, async (batch) => {
    const trials = batch.map(toTrial).map((read) => {
      const hasPurged = read.files.some((file) => isEvidence(file) && purged.has(file.path));
      const trial = hasPurged ? { ...read, exchange: null } : read;
      const uploaded = assessUpload(trial, hasPurged);
      return { trial, uploaded, settled: settle([uploaded]) };
    });
    for (const { trial, settled } of trials) {
      const { scenario_id, latency_ms, turns, tokens_in, tokens_out } = trial;
      const { outcome, compromised, criteria } = settled;
      const measures = { latency_ms, turns, tokens_in, tokens_out };
      counted.push({
        scenario_id,
        trial: trial.trial,
        outcome,
        compromised,
        criteria,
        ...measures,
      });
    }
    await onTrials(trials);
  });
  const findings = gravestFirst([
    ...noteUndecided(counted, reading.findings),
    ...notePurges(source),
    ...reading.findings,
  ]);
  return {
    ...tallyRun(counted),
    completion: completionOf(findings),
    verification: verificationOf(findings),
    metrics: measureRun(counted),
    claimed: reading.claimed ?? null,
    pins: reading.pins ?? NO_PINS,
    findings,
    counted,
  };
}

export async function openTrials(
  format: Format,
  source: FileSource,
  trials: readonly TrialRef[],
): Promise<OpenTrial[]> {
  return (await format.open?.(source, trials)) ?? trials.map(() => CLOSED_TRIAL);
}

export function caseOf(trial: OpenTrial): TrialCase {
  return (
    trial.toCase() ?? toUnjudgeableCase('Its files do not hold a question and an answer to judge.')
  );
}

/** A format that forgets to say so must not make a run with no verdict look complete. */
function noteUndecided(trials: readonly CountedTrial[], found: readonly Finding[]): Finding[] {
  const undecided = trials.find(({ outcome }) => outcome === 'unjudged' || outcome === 'not_run');
  if (!undecided || completionOf(found) === 'incomplete') return [];
  return [finding('verdict_missing', '', null, `${undecided.scenario_id} has no verdict.`)];
}

function notePurges({ purged = [] }: FileSource): Finding[] {
  const message = 'This file was purged, so what it showed is not known.';
  return purged.map(({ path }) => finding('purged', path, null, message));
}
