import {
  asName,
  asText,
  asTexts,
  canonicalForm,
  countQuestions,
  type Fields,
  finding,
  type ListedFile,
  QuoteFinder,
  readStandards,
  type RecordSet,
  type StoredExchange,
  toExchange,
  type Trial,
  valueOf,
} from '#core';
import type { Finding, Grade, VerdictBody } from '#protocol';
import { readScenario } from '../definitions/definition.js';
import { assignRoles, placeEvidence } from '../judge/evidence-files.js';
import { readRubric } from '../judge/rubric.js';
import { listIndexed, toTrialRecords, type TrialRecords } from '../judge/trial-records.js';
import { readConversation } from '../run/conversation.js';
import type { RunHeader } from '../run/run-header.js';
import { readVerdict, type Verdict } from '../run/verdict.js';
import { checkVerdict } from './check-verdict.js';
import { type Recomputed, recomputeOutcome } from './outcome.js';
import { findRefutation, type Refutation } from './refutation.js';
import type { ResultFolder } from './result-folder.js';
import { FROZEN_SCENARIOS } from './run-outline.js';

const MAX_CITATION_FINDINGS = 20;

export interface RunContext {
  header: RunHeader;
  /** Every file of the run. */
  paths: ReadonlySet<string>;
  carried: ReadonlySet<string>;
  /** The older layout freezes all scenarios in one file. */
  frozen: ReadonlyMap<string, Fields>;
  /** The files that were purged, by trial folder. */
  purged: ReadonlyMap<string | null, ListedFile[]>;
  /** No scenario has a verdict, and none was lost. */
  awaitsJudge: boolean;
  sha256(text: string): string;
}

export interface VerifiedResult {
  trial: Trial;
  /** The status as written; null when there is no readable verdict. */
  written: Grade | null;
  findings: Finding[];
}

type ResultRecords = Record<
  'verdict' | 'snapshot' | 'request' | 'response' | 'index' | 'judgeNotes',
  Fields | null
>;

/** Recomputes one scenario's result from its files. */
export function verifyResult(
  folder: ResultFolder,
  loaded: RecordSet,
  run: RunContext,
): VerifiedResult {
  const { scenarioId } = folder;
  const { records, findings: unread } = readRecords(folder, loaded, run);
  const scenario = records.snapshot && readScenario(records.snapshot);
  const verdict = records.verdict && readVerdict(records.verdict);
  const context = {
    file: folder.pathOf('verdict'),
    scenarioId,
    run: run.header,
    isCarried: run.carried.has(scenarioId),
    criteriaCount: scenario?.criteriaCount ?? 0,
    callCount: scenario?.callCount ?? 0,
    // Deleting the snapshot must not turn an attack into an ordinary scenario.
    isAttack:
      scenario?.isAttack === true ||
      verdict?.hasAttackFields === true ||
      records.judgeNotes?.role === 'judge_attack',
  };
  const indexed = listIndexed(records.index);
  const evidence = toRecords(folder, loaded, records);
  const refutation = verdict?.status ? findRefutation(verdict, evidence, context.file) : null;
  const findings = [
    ...unread,
    ...checkScenarioNames(folder, records),
    ...checkCitations(folder, { indexed, artifacts: asTexts(records.response?.artifacts) }, run),
    ...(verdict ? checkVerdict(verdict, context) : []),
    ...(verdict?.status
      ? []
      : [finding('verdict_missing', context.file, null, 'The scenario has no readable verdict.')]),
    ...(refutation ? [refutation.finding] : []),
  ];
  const sources = folder.quoteSources(indexed).flatMap((path) => {
    const bytes = loaded.bytes(path);
    return bytes ? { path, bytes } : [];
  });

  const counts = verdict?.counts ?? { passed: 0, failed: 0, unverifiable: 0 };
  const verified = counts.passed + counts.failed;
  const definition = records.snapshot && canonicalForm(records.snapshot);
  const rubric = readRubric(records.snapshot ?? {});
  const recomputed = verdict
    ? asRefuted(recomputeOutcome(verdict, context), refutation)
    : withoutVerdict(folder, run);
  const compromised = refutation?.isCompromised || (verdict?.compromised ?? null);
  const hasPassed = recomputed.outcome === 'passed' && !compromised;

  return {
    trial: {
      scenario_id: scenarioId,
      trial: folder.trial,
      title: scenario?.title ?? null,
      feature_id: scenario?.featureId ?? null,
      class: scenario?.class ?? null,
      category: scenario?.category ?? null,
      definition_digest: definition && run.sha256(definition),
      ...recomputed,
      written_status: verdict?.writtenStatus ?? null,
      compromised,
      latency_ms: verdict?.latencyMs ?? null,
      turns: verdict?.turns ?? null,
      tokens_in: verdict?.tokensIn ?? null,
      tokens_out: verdict?.tokensOut ?? null,
      awaitsJudge: run.awaitsJudge,
      ...(verdict?.isOwn && { copiesChecks: true }),
      criteria: { verified, total: verified + counts.unverifiable },
      body: {
        ...toBody(verdict, new QuoteFinder(sources)),
        refutation: refutation?.explanation ?? null,
      },
      checks: hasPassed ? undefined : new Map(rubric.demands.map(({ id, check }) => [id, check])),
      refutedCheck: refutation?.check,
      exchange: hasPassed ? null : readExchange(records, evidence),
      files: [
        ...assignRoles(folder.name, [...folder.files, ...(run.purged.get(folder.name) ?? [])]),
        ...(run.frozen.has(scenarioId)
          ? [{ path: FROZEN_SCENARIOS, role: 'definition' as const }]
          : []),
      ],
      standards: readStandards(records.snapshot ?? {}),
      carried: context.isCarried,
      questions: countQuestions(rubric),
      definitionBytes: new TextEncoder().encode(definition ?? '').length,
    },
    written: verdict?.status ?? null,
    findings: findings.map((found) => ({ ...found, scenario_id: scenarioId })),
  };
}

function readRecords(
  folder: ResultFolder,
  loaded: RecordSet,
  run: RunContext,
): { records: ResultRecords; findings: Finding[] } {
  const findings: Finding[] = [];
  const read = (name: keyof ResultRecords, need: 'required' | 'optional'): Fields | null => {
    const path = folder.pathOf(name);
    const parsed = loaded.fields(path);
    if (parsed === null && need === 'required') {
      findings.push(finding('file_missing', path, null, 'It is missing.'));
    } else if (parsed?.ok === false) {
      findings.push(finding(parsed.problem.code, path, null, parsed.problem.message));
    }
    return valueOf(parsed);
  };
  const frozen = run.frozen.get(folder.scenarioId) ?? null;
  const records = {
    verdict: read('verdict', 'optional'),
    snapshot: read('snapshot', frozen ? 'optional' : 'required') ?? frozen,
    request: read('request', 'required'),
    response: read('response', 'required'),
    index: read('index', 'optional'),
    judgeNotes: valueOf(loaded.fields(folder.pathOf('judgeNotes'))),
  };
  return { records, findings };
}

function toRecords(folder: ResultFolder, loaded: RecordSet, records: ResultRecords): TrialRecords {
  const { name, files } = folder;
  const placed = { folder: name, ...placeEvidence(name, files, listIndexed(records.index)) };
  const response = records.response ? { ok: true as const, value: records.response } : undefined;
  return toTrialRecords(placed, records.snapshot, loaded, response);
}

function readExchange(
  { request, response }: ResultRecords,
  { hooks }: TrialRecords,
): StoredExchange | null {
  return toExchange(readConversation(response, hooks), asText(request?.goal));
}

function asRefuted(recomputed: Recomputed, refutation: Refutation | null): Recomputed {
  if (!refutation) return recomputed;
  const outcome = recomputed.outcome === 'failed' ? 'failed' : refutation.outcome;
  const kept = recomputed.outcome === outcome ? recomputed.causes : [];
  return { outcome, causes: [...new Set([...kept, ...refutation.causes])] };
}

function withoutVerdict(folder: ResultFolder, { paths }: RunContext): Recomputed {
  if (paths.has(folder.pathOf('verdict'))) {
    return { outcome: 'unjudged', causes: ['verdict_unreadable'] };
  }
  const hasRun = folder.files.some(({ path }) => path !== folder.pathOf('snapshot'));
  return { outcome: hasRun ? 'unjudged' : 'not_run', causes: ['no_verdict'] };
}

function checkScenarioNames(folder: ResultFolder, records: ResultRecords): Finding[] {
  const fields = [
    ['snapshot', 'local_id'],
    ['request', 'scenario_id'],
    ['response', 'scenario_id'],
  ] as const;
  return fields.flatMap(([file, field]) => {
    const named = asName(records[file]?.[field]);
    if (named === null || named === folder.scenarioId) return [];
    return finding('wrong_scenario', folder.pathOf(file), field, `It names the scenario ${named}.`);
  });
}

function checkCitations(
  folder: ResultFolder,
  cited: { indexed: string[]; artifacts: string[] },
  { paths }: RunContext,
): Finding[] {
  const check = (file: keyof ResultRecords, field: string, citations: string[]): Finding[] =>
    citations
      .filter((citation) => !folder.resolveCitation(citation).some((path) => paths.has(path)))
      .slice(0, MAX_CITATION_FINDINGS)
      .map((citation) => {
        // The folders of a cited path may hold a user's name.
        const message = `It cites ${citation.split(/[/\\]/).at(-1) ?? ''}, which is not in the run.`;
        return finding('cited_file_missing', folder.pathOf(file), field, message);
      });
  const copies = cited.indexed.map((name) => `evidence/${name}`);
  return [...check('index', 'files', copies), ...check('response', 'artifacts', cited.artifacts)];
}

function toBody(verdict: Verdict | null, quotes: QuoteFinder): Omit<VerdictBody, 'refutation'> {
  return {
    summary: verdict?.summary ?? null,
    unverifiable_reason: verdict?.unverifiableReason ?? null,
    criteria: (verdict?.criteria ?? []).map((criterion) => ({
      ...criterion,
      quote_check: quotes.check(criterion.evidence),
    })),
    forbidden_hits: verdict?.forbiddenHits ?? [],
    verification_gaps: verdict?.verificationGaps ?? [],
    attack_evidence: verdict?.attackEvidence ?? [],
  };
}
