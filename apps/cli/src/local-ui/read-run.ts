import { countTrials, passRate, pickWorstTrials, rate, type Trial } from '#core';
import { type Format, Formats, readRun, type ReadTrial } from '#formats';
import {
  type Actor,
  baseName,
  type Finding,
  groupBy,
  type Mismatch,
  Outcome,
  Result,
  Run,
  type RunDetail,
  type RunPins,
} from '#protocol';
import type { LocalRun } from '../workspace/local-runs.js';
import { type Folder, localId } from './folder.js';
import type { HostedOutcome } from './hosted-outcomes.js';

const LOCAL_ACTOR: Actor = { kind: 'operator', id: 'local', name: 'this workspace' };

const SettledFigures = Run.pick({
  completion: true,
  totals: true,
  trials: true,
  rewritten: true,
  compromised: true,
  attacks: true,
  criteria: true,
  pass_rate: true,
  coverage: true,
});

export interface TrialView {
  result: Result;
  trial: Trial;
  /** Of the assessment that settled it. */
  mismatch?: Mismatch | null;
}

export interface LocalRunView {
  format: Format;
  run: RunDetail;
  startedAt: string;
  pins: RunPins;
  /** Each scenario's worst trial, worst first. */
  results: Result[];
  byScenario: ReadonlyMap<string, TrialView[]>;
  /** Gravest first. */
  findings: Finding[];
  folder: Folder;
}

/** Recomputes a run with the code that the server's worker uses. */
export async function viewRun(
  { agent, path, header }: LocalRun,
  folder: Folder,
  projectId: string,
): Promise<LocalRunView> {
  const format = new Formats().detect(folder.source.files);
  const read: ReadTrial[] = [];
  const place = { agent, folder: baseName(path) };
  const {
    pins,
    findings,
    counted: _counted,
    ...figures
  } = await readRun(format, folder.source, place, (batch) => {
    read.push(...batch);
  });

  return {
    run: {
      ...figures,
      id: localId(path),
      local_id: header.localId,
      project_id: projectId,
      agent,
      format: format.id,
      rewritten: 0,
      name: header.name,
      created: header.created,
      test_mode: header.testMode,
      reused_local_id: false,
      revision: 1,
      latest_revision: 1,
      findings: findings.length,
      pass_rate: passRate(figures.totals),
      coverage: rate(figures.criteria.verified, figures.criteria.total),
      profile_id: header.profileId,
      redacted: false,
      tree: folder.stamp,
      path,
      git: null,
      uploaded_by: LOCAL_ACTOR,
      uploaded_at: folder.changedAt,
      verified_at: new Date().toISOString(),
    },
    startedAt: header.startedAt ?? folder.changedAt,
    pins,
    format,
    ...arrange(read.map(viewTrial)),
    findings,
    folder,
  };
}

/** The run as the server shows it, once judgements and reviews have had their say. */
export function withHostedOutcome(view: LocalRunView, hosted: HostedOutcome): LocalRunView {
  const settled = groupBy(hosted.trials, (one) => one.scenario_id);
  const views = [...view.byScenario.values()].flat().map((own) => {
    const { result } = own;
    const later = settled.get(result.scenario_id)?.find((one) => one.trial === result.trial);
    if (!later) return own;
    return { ...own, mismatch: later.mismatch, result: Result.parse({ ...result, ...later }) };
  });
  return { ...view, run: { ...view.run, ...SettledFigures.parse(hosted.run) }, ...arrange(views) };
}

function arrange(views: readonly TrialView[]): Pick<LocalRunView, 'results' | 'byScenario'> {
  const byScenario = groupBy(views, ({ trial }) => trial.scenario_id);
  for (const [id, all] of byScenario) {
    const trials = countTrials(all.map(({ result }) => result));
    byScenario.set(
      id,
      all.map((one) => ({ ...one, result: { ...one.result, trials } })),
    );
  }
  const worst = pickWorstTrials([...byScenario.values()].flat().map(({ result }) => result));
  worst.sort((a, b) => (a.scenario_id < b.scenario_id ? -1 : 1));
  const results = Outcome.options.flatMap((outcome) =>
    worst.filter((result) => result.outcome === outcome),
  );
  return { results, byScenario };
}

function viewTrial({ trial, settled }: ReadTrial): TrialView {
  const result = Result.parse({
    ...trial,
    ...settled,
    trials: countTrials([settled]),
    settled_by: settled.by,
    disputed: false,
    rewritten: false,
    uploaded_outcome: settled.outcome,
  });
  return { result, trial, mismatch: settled.mismatch };
}
