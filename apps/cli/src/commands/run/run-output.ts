import { noteResult, percent } from '#core';
import type { Output } from '../../output/output.js';
import { clip, colors, count, plain, showOutcome, table } from '../../output/text.js';
import type { FinishedRun } from '../../runner/finish-run.js';
import type { HookCall } from '../../runner/hooks.js';
import type { RunFolder } from '../../runner/run-folder.js';

export function showStart(out: Output, { id, dir, plan }: RunFolder): void {
  const { suite, profile } = plan.target;
  const scenarios = plan.selection.included.map((scenario) => scenario.id);
  out.event('run_started', {
    local_id: id,
    dir,
    agent: suite.agent.id,
    profile: profile.id,
    scenarios,
  });
  const what = `${count(scenarios.length, 'scenario')} of ${suite.agent.id}, profile ${profile.id}`;
  out.say(`${colors.bold(id)}: ${plain(what)}`);
}

export function showHookCall(out: Output, call: HookCall, scenarioId: string | undefined): void {
  const { phase, durationMs, error, stderr } = call;
  const ok = error === null;
  out.event('hook', {
    phase,
    scenario_id: scenarioId ?? null,
    ok,
    duration_ms: durationMs,
    error,
    stderr,
  });
  const where = scenarioId === undefined ? '' : `${plain(scenarioId)} `;
  out.say(colors.dim(`  ${where}${phase} ${ok ? 'ok' : 'failed'}, ${durationMs} ms`));
  for (const line of stderr.split('\n').filter(Boolean)) {
    out.say(colors.dim(`    | ${plain(line)}`));
  }
}

export function showResults(out: Output, { run, results }: FinishedRun, dir: string): void {
  for (const { scenario_id, outcome, compromised, summary, trials } of results) {
    out.event('verdict', { scenario_id, outcome, compromised, summary, trials });
  }
  const rows = results
    .filter(({ outcome }) => outcome !== 'passed' && outcome !== 'not_run')
    .map((result) => [
      plain(result.scenario_id),
      [showOutcome(result), ...noteResult({ trials: result.trials })].join(', '),
      clip(result.summary ?? '', 400),
    ]);
  if (rows.length > 0) out.say(`\n${table(['Scenario', 'Outcome', 'Why'], rows)}`);

  const { passed, failed, unverifiable, unjudged, not_run: notRun } = run.totals;
  const others = Object.entries({ 'unable to verify': unverifiable, unjudged, 'not run': notRun })
    .filter(([, number]) => number > 0)
    .map(([name, number]) => `${number} ${name}`);
  const totals = [`${passed} passed`, `${failed} failed`, ...others].join(', ');
  out.say(`\n${totals}; coverage ${percent(run.coverage)}\n${colors.dim(plain(dir))}`);
}
