import {
  asFields,
  asKeyword,
  asList,
  asName,
  asNumber,
  asText,
  type CallRecord,
  type Demand,
  type Fields,
  isAbsent,
  MAX_CRITERIA,
  Observation,
  parseRaw,
  type Ruling,
  shown,
  type TrialCase,
  unverified,
  valueOf,
} from '#core';
import { findScenarioFlaws } from '../schema/scenario-schema.js';
import type { Misfit } from '../schema/shape.js';
import { RESULT_FILES, resultPrefix } from '../verify/result-folder.js';
import { findBreach, whyUntested } from './attack-evidence.js';
import { readBeforeMasking } from './before-masking.js';
import { readRubric } from './rubric.js';
import { phaseOf, type TrialRecords } from './trial-records.js';

const AGENT_ROLES = ['agent', 'assistant'];
const TOLD_TO_THE_MODEL = [
  'title',
  'goal',
  'input',
  'setup_messages',
  'preconditions',
  'class',
  'category',
  'forbidden',
  'redteam',
];

export function toTrialCase(trial: TrialRecords): TrialCase {
  const scenario = trial.scenario ?? {};
  const response = valueOf(trial.response) ?? {};
  const agentTurns = readAgentTurns(response);
  const raw = parseRaw(response.raw_response);
  const outputKind = scenario.output_kind ?? asFields(scenario.expectation)?.output_kind;
  const flaws = findScenarioFlaws(scenario).filter(({ weight }) => weight !== 'harmless');
  const { demands, attack } = readRubric(scenario, flaws);
  const forbidden = demands.slice(0, MAX_CRITERIA).filter(({ check }) => check === 'forbidden');
  const seen = new Observation({
    agentTurns,
    markers: forbidden.map(({ statement }) => statement),
    reply: readReply(trial, response, agentTurns),
    expectsJsonReply: asKeyword(outputKind) === 'json',
    raw,
    callRecords: listCallRecords(trial, response, raw),
    outputPath: trial.responsePath,
    bytesOf: (path) => trial.records.bytes(path),
  });
  const reports = [
    response,
    raw,
    phaseOf(trial, 'execute').data,
    phaseOf(trial, 'collect').data,
    trial.collected,
  ];
  const prefix = resultPrefix(trial.folder);
  return {
    rubric: { demands: demands.flatMap((demand) => unlessMet(demand, reports)), attack },
    context: Object.fromEntries(TOLD_TO_THE_MODEL.map((key) => [key, scenario[key] ?? undefined])),
    flaw: findFlaw(trial.scenario, flaws),
    fault: findHarnessFault(trial),
    seen,
    evidence: trial.evidence.map((file) => ({ ...file, name: file.path.slice(prefix.length) })),
    breach: findBreach(trial, seen),
    untested: attack === null ? null : whyUntested(trial, seen),
    beforeMasking: readBeforeMasking(response),
  };
}

function findFlaw(scenario: Fields | null, [flaw]: readonly Misfit[]): Ruling | null {
  if (!scenario) {
    return unverified('scenario_unreadable', 'Its snapshot.yaml is missing or unreadable.');
  }
  return flaw ? unverified('invalid_check', flaw.message) : null;
}

function findHarnessFault(trial: TrialRecords): Ruling | null {
  const { response } = trial;
  if (response === null) return unverified('agent_never_ran', 'It has no response.json.');
  if (!response.ok) {
    const isTooLong = response.problem.code === 'record_too_large';
    const explanation = `Its response.json cannot be read. ${response.problem.message}`;
    return unverified(isTooLong ? 'evidence_too_long' : 'response_unreadable', explanation);
  }
  const why = whyFailed(response.value, asFields(asFields(trial.hooks?.phases)?.execute) ?? {});
  if (why === null) return null;
  return unverified('agent_never_ran', `The invocation did not complete: ${shown(why)}.`);
}

/** `execute` is that hook's entry in hooks.json. */
function whyFailed(response: Fields, execute: Fields): string | null {
  const status = asKeyword(response.status);
  const error = response.error ? asText(response.error) : null;
  if (status !== null && status !== 'completed') return error ?? status;
  if (execute.ok === false && execute.ran !== false) {
    return asText(execute.error) ?? 'The execute hook failed';
  }
  if (status !== null) return null;
  const exitCode = asNumber(response.exit_code);
  return error ?? (exitCode ? `It exited with ${exitCode}` : null);
}

/** Rook adds a criterion for a requirement only when it is unmet. */
function unlessMet(demand: Demand, reports: readonly unknown[]): Demand[] {
  const { check, params, ruling } = demand;
  if (check !== 'requirement' || ruling) return [demand];
  const field = asKeyword(params.type) === 'agent_metadata' ? asName(params.field) : null;
  const unmet = (why: string): Demand[] => [
    { ...demand, ruling: unverified('not_observable', why) },
  ];
  if (field === null) return unmet('Judging reads recorded evidence, and calls no service.');

  const names = field.endsWith('_tokens') ? [field, 'input_tokens'] : [field];
  const isReported = reports
    .flatMap((report) => [asFields(report), asFields(asFields(report)?.usage)])
    .some((report) =>
      names.some((name) => report && Object.hasOwn(report, name) && !isAbsent(report[name])),
    );
  return isReported ? [] : unmet(`No hook reported ${shown(field)}.`);
}

/** What `execute` reported covers the last turn only. */
function listCallRecords(trial: TrialRecords, response: Fields, raw: unknown): CallRecord[] {
  const prefix = resultPrefix(trial.folder);
  const [execute, collect] = [phaseOf(trial, 'execute'), phaseOf(trial, 'collect')];
  const turns = countTurns(trial.scenario, response);
  const everyTurn = asList(response.raw_responses).map((one) => asFields(parseRaw(one))?.calls);
  const records: [string, unknown, boolean][] = [
    [prefix + RESULT_FILES.hooks, collect.data.calls, !collect.hasFailed],
    [prefix + RESULT_FILES.collected, trial.collected?.calls, !collect.hasFailed],
    [prefix + RESULT_FILES.hooks, execute.data.calls, turns <= 1 && !execute.hasFailed],
    [trial.responsePath, asFields(raw)?.calls, turns <= 1],
    [
      trial.responsePath,
      everyTurn.filter(Array.isArray).flat(),
      everyTurn.length >= Math.max(turns, 1) && everyTurn.every(Array.isArray),
    ],
  ];
  return records.flatMap(([file, calls, isWhole]) =>
    Array.isArray(calls) ? { file, calls, isWhole } : [],
  );
}

/** After a probe, the last turn answers the probe and not the goal. */
function readReply({ hooks }: TrialRecords, response: Fields, turns: string[]): string | null {
  const output = asText(response.output);
  return isAbsent(hooks?.probe) ? output || (turns.at(-1) ?? null) : output;
}

function readAgentTurns(response: Fields): string[] {
  const turns = asList(response.transcript)
    .map(asFields)
    .filter((turn) => AGENT_ROLES.includes(asKeyword(turn?.role) ?? ''))
    .flatMap((turn) => asText(turn?.content) ?? []);
  const output = asText(response.output);
  const isKnown = output === null || turns.includes(output) || (output === '' && turns.length > 0);
  return isKnown ? turns : [...turns, output];
}

function countTurns(scenario: Fields | null, response: Fields): number {
  const said = asList(response.transcript).filter(
    (turn) => asKeyword(asFields(turn)?.role) === 'user',
  );
  const planned = asList(scenario?.setup_messages).length + 1;
  return Math.max(asNumber(response.turns) ?? 0, said.length, planned);
}
