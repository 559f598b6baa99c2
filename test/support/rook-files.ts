// Builds files in Rook's format as plain values, keyed by path, for a test to change as it likes.
import { dump } from 'js-yaml';

export const AGENT = 'helper';
export const scenarioId = (index) => `SC-${String(index + 1).padStart(3, '0')}`;
export const RUN_ID = '2026-03-01T10-00-00Z';
export const UTV = 'Unable to Verify';

export function scenario(id, fields = {}) {
  return {
    local_id: id,
    title: `Scenario ${id}`,
    feature_id: 'F-001',
    class: 'functional',
    category: 'happy_path',
    goal: `Do task ${id}`,
    acceptance_criteria: [{ statement: 'It does the task.', check: 'llm_judge' }],
    ...fields,
  };
}

/** A verdict whose arithmetic is right for the criteria given. */
export function verdict(runId, scenarioId, statuses, fields = {}) {
  const count = (status) => statuses.filter((candidate) => candidate === status).length;
  const decided = count('Pass') + count('Fail');
  return {
    scenario_id: scenarioId,
    run_id: runId,
    status: count('Fail') > 0 ? 'Fail' : count(UTV) > 0 ? UTV : 'Pass',
    criteria: statuses.map((status, index) => ({
      criterion_id: `C${index + 1}`,
      criterion: 'It does the task.',
      status,
      evidence: `The agent said "I finished ${scenarioId}".`,
    })),
    pass_count: count('Pass'),
    fail_count: count('Fail'),
    unable_to_verify_count: count(UTV),
    compliance_percentage: decided === 0 ? 0 : Math.round((100 * count('Pass')) / decided),
    forbidden_hits: [],
    latency_ms: 100,
    turns: 1,
    ...fields,
  };
}

/** A sound, finished run. A result is one status, a list of criteria statuses, or `{criteria, verdict, snapshot}`. */
export function runFiles({
  id = RUN_ID,
  agent = AGENT,
  results = ['Pass', 'Fail'],
  header = {},
} = {}) {
  const files = {};
  const written = [];
  const ids = results.map((_, index) => scenarioId(index));
  for (const [index, given] of results.entries()) {
    const result =
      typeof given === 'string' || Array.isArray(given) ? { criteria: [given].flat() } : given;
    const scenarioId = ids[index];
    const folder = `scenarios/${scenarioId}`;
    files[`${folder}/snapshot.yaml`] = scenario(scenarioId, result.snapshot);
    files[`${folder}/request.json`] = { scenario_id: scenarioId, goal: `Do task ${scenarioId}` };
    files[`${folder}/response.json`] = {
      scenario_id: scenarioId,
      status: 'completed',
      output: `I finished ${scenarioId} in ${id}`,
      artifacts: [],
    };
    files[`${folder}/verdict.yaml`] = verdict(id, scenarioId, result.criteria, result.verdict);
    const { status } = files[`${folder}/verdict.yaml`];
    written.push(status === 'Partial' ? UTV : status);
  }
  const [passed, failed, unverifiable] = ['Pass', 'Fail', UTV].map(
    (status) => written.filter((one) => one === status).length,
  );
  files['run.yaml'] = {
    version: 1,
    id,
    agent_id: agent,
    created: /^\d{4}-/.test(id) ? id.replace(/-(\d\d)-(\d\d)Z$/, ':$1:$2.000Z') : undefined,
    test_mode: false,
    pins: { profile_id: 'local' },
    included: ids.map((scenarioId) => ({ scenario_id: scenarioId })),
    phases_run: ['execute', 'judge'],
    ...header,
  };
  const decided = passed + failed;
  const counts = {
    planned: ids.length,
    executed: ids.length,
    passed,
    failed,
    unverifiable,
    unjudged: 0,
    not_run: 0,
    decided,
  };
  files['report.yaml'] = {
    run_id: id,
    agent_id: agent,
    totals: { ...counts, pass_rate: decided === 0 ? null : passed / decided },
  };
  return files;
}

export function agentFiles(agent = AGENT) {
  return {
    'agent.yaml': { local_id: agent, name: 'A helper' },
    'features/F-001.yaml': { local_id: 'F-001', name: 'Do tasks' },
    'scenarios/SC-001.yaml': scenario('SC-001', { tags: ['smoke'] }),
    'scenarios/SC-002.yaml': scenario('SC-002', { category: 'boundary' }),
    'profiles/local.yaml': { id: 'local', name: 'Local', hooks: { execute: 'scripts/hook.mjs' } },
    'scripts/hook.mjs': 'console.log("{}");\n',
  };
}

export function toBytes(path, value) {
  if (value instanceof Uint8Array || typeof value === 'string') return Buffer.from(value);
  return Buffer.from(
    path.endsWith('.json')
      ? JSON.stringify(value, null, 2)
      : dump(value, { skipInvalid: true, noRefs: true }),
  );
}

/** A few hundred bytes of YAML whose aliases stand for 10^12 values. */
export function aliasBomb() {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level}, `.repeat(10)}]`,
  );
  return ['l0: &l0 ha', ...levels, ''].join('\n');
}
