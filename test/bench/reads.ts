import { Pool } from 'undici';
import { sql } from '../support/instance.ts';
import { createOrg } from '../support/org.ts';
import { AGENT, scenarioId } from '../support/rook-files.ts';
import { median, percentile, report, seconds } from './harness.ts';
import { countProcessorTime } from './processor-time.ts';
import { storeTrials, syncRunOf } from './stored-trials.ts';

const SHAPES = [
  { runs: 90_000, scenarios: 50 },
  { runs: 1000, scenarios: 5000 },
];
/** As many runs as a decision looks back on. */
const GATED_SHAPE = { runs: 1000, scenarios: 500 };
const DECISIONS = 5;
const DECISION_TARGET_MS = 500;
const CLIENTS = 16;
const WARM_UP_ROUNDS = 50;
const ROUNDS = 100;

/** What each page asks for, of a run and a scenario that change with `n`, and its target in ms. */
function pagesOf(project, runs, scenarios) {
  const agent = `${project}/agents/${AGENT}`;
  const run = (n) => `/v1/runs/${runs[n % runs.length].id}`;
  const scenario = (n) => scenarioId((n * 37) % scenarios);
  return {
    'run list': [100, () => [`${project}/runs?limit=50`]],
    'run page': [100, (n) => [run(n), `${run(n)}/results?limit=50`]],
    'result page': [100, (n) => [`${run(n)}/results/${scenario(n)}`]],
    'scenario history': [100, (n) => [`${agent}/scenarios/${scenario(n)}/history?limit=50`]],
    trends: [300, () => [`${agent}/trends`]],
  };
}

/** Leaner than `fetch`, since the clients share the machine's cores with the server. */
function openClient({ url, token }) {
  const pool = new Pool(url);
  const headers = { authorization: `Bearer ${token}` };
  async function get(path) {
    const { statusCode, body } = await pool.request({ method: 'GET', path, headers });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(`${path}: ${statusCode} ${text}`);
  }
  return { get, close: () => pool.close() };
}

/** Each client asks for its next page as soon as it has the last. Returns the times in ms. */
async function loadPages(get, pathsOf, { clients, rounds }) {
  const times = [];
  let sent = 0;
  const client = async () => {
    for (let round = 0; round < rounds; round++) {
      times.push(1000 * (await seconds(() => Promise.all(pathsOf(sent++).map(get)))));
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return times;
}

/** Ten million trials are stored, in small runs, large runs and the history of a gated project. */
export async function reads(instance) {
  const org = await createOrg(instance);
  const [gated, ...projects] = await storeTrials(instance, org, [GATED_SHAPE, ...SHAPES]);
  const [{ count }] = await sql(instance, 'SELECT count(*) FROM results');
  console.log(`${count} trials`);
  await measurePages(instance, org, projects);
  await measureDecisions(instance, org, gated);
}

/** Each decision is on a new run of a pull request, and is signed and stored. */
async function measureDecisions(instance, org, { workspace, scenarios, first }) {
  await org.run(workspace, 'policy set --max-regression 10%');
  // As in any gated project, the default branch has passed the gate.
  await org.post(`/v1/runs/${first.id}/decisions`);
  const times = [];
  for (let n = 1; n <= DECISIONS; n++) {
    const results = Array.from({ length: scenarios }, (_, place) =>
      (n + place) % 20 === 0 ? 'Fail' : 'Pass',
    );
    const id = `2026-04-0${n}T10-00-00Z`;
    const run = await syncRunOf(org, workspace, `change-${n}`, { id, results });
    const used = countProcessorTime(instance);
    let decision;
    times.push(
      1000 *
        (await seconds(async () => (decision = await org.post(`/v1/runs/${run.id}/decisions`)))),
    );
    const { history_trials: trials } = decision.statistics;
    console.log(`  on ${trials} trials of history: ${used()}`);
  }
  const slowest = Math.max(...times);
  const figure = `decision on ${scenarios} scenarios: median ${median(times).toFixed(0)} ms, slowest ${slowest.toFixed(0)} ms`;
  report(figure, DECISION_TARGET_MS, slowest < DECISION_TARGET_MS);
}

async function measurePages(instance, org, projects) {
  const { get, close } = openClient(org);
  for (const { runs, scenarios, workspace, first } of projects) {
    // Runs from all over the table, so that their rows are not all in Postgres's own cache.
    const copies = await sql(
      instance,
      'SELECT id FROM runs WHERE project_id = $1 ORDER BY md5(id::text)',
      [first.project_id],
    );
    for (const [page, [target, pathsOf]] of Object.entries(
      pagesOf(workspace.api, copies, scenarios),
    )) {
      // The first answer for trends sums the window, and the later ones share that sum.
      const [alone] = await loadPages(get, pathsOf, { clients: 1, rounds: 1 });
      await loadPages(get, pathsOf, { clients: CLIENTS, rounds: WARM_UP_ROUNDS });
      const used = countProcessorTime(instance);
      const times = await loadPages(get, pathsOf, { clients: CLIENTS, rounds: ROUNDS });
      const p95 = Math.round(percentile(times, 95));
      const figure = `p95 ${p95} ms at ${CLIENTS} clients; first ${alone.toFixed(0)} ms`;
      report(`${page}, ${runs} runs of ${scenarios}: ${figure}`, target, p95 < target);
      console.log(`  per page: ${used(times.length)}`);
    }
  }
  await close();
}
