import { setTimeout as sleep } from 'node:timers/promises';
import { SearchTerms } from '#core';
import { sql } from '../support/instance.ts';
import { createOrg } from '../support/org.ts';
import { scenarioId } from '../support/rook-files.ts';
import { median, percentile, report, seconds } from './harness.ts';
import { storeTrials } from './stored-trials.ts';

const RESULTS = Number(process.env.BENCH_RESULTS ?? 1_000_000);
const SCENARIOS = 100;
const WORDS = 30_000;
const SENTENCES = 50_000;
const ORDERS = 100_000;
const ROUNDS = 60;
const TARGET_MS = 300;

/** The same numbers every time. */
let state = 1;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
const between = (least, most) => least + Math.floor(random() * (most - least + 1));

const SYLLABLES = [...'bdfgklmnprstv'].flatMap((first) => [...'aeiou'].map((last) => first + last));

/** By rank: 1 is the most common. */
function word(rank) {
  const rest = Math.floor(rank / SYLLABLES.length);
  return SYLLABLES[rank % SYLLABLES.length] + (rest > 0 ? word(rest) : '');
}

/** As in a language, a word's frequency falls with its rank. */
const anyWord = () => word(Math.floor(WORDS ** random()));
const sentences = Array.from({ length: SENTENCES }, () =>
  Array.from({ length: between(8, 16) }, anyWord).join(' '),
);

/** Each result gets five of the sentences, at random, and a tool call with an order's number. */
async function addTexts(instance, project) {
  const terms = new SearchTerms(project);
  const runs = await sql(instance, 'SELECT id, agent_id, latest_id FROM runs');
  const ofText = (kind) => (text, n) => ({ kind, key: n, text, terms: terms.ofTexts([text], {}) });
  const ofFacets = (key, facets) => ({ kind: 'facet', key, terms: terms.ofTexts([], facets) });
  const calls = Array.from({ length: ORDERS }, (_, n) => `lookup_order {"id": "ORD-${n}"}`);
  const scenarios = Array.from({ length: SCENARIOS }, (_, n) => scenarioId(n));
  const pieces = [
    ...sentences.map(ofText('sentence')),
    ...calls.map(ofText('call')),
    ...scenarios.map((scenario) => ofFacets(scenario, { scenario })),
    ...runs.map((run) => ofFacets(run.latest_id, { run: run.id, agent: run.agent_id })),
  ];
  await sql(
    instance,
    `CREATE TABLE pieces AS
     SELECT * FROM json_to_recordset($1) p (kind text, key text, text text, terms int[])`,
    [JSON.stringify(pieces)],
  );
  const pick = (name, kind, count) =>
    `JOIN pieces ${name} ON ${name}.kind = '${kind}'
     AND ${name}.key = (abs(hashtext(t.revision_id || t.scenario_id || '${name}')::bigint) % ${count})::text`;
  const [{ index }] = await sql(
    instance,
    "SELECT pg_get_indexdef('search_texts_terms_idx'::regclass) AS index",
  );
  await sql(
    instance,
    `SET work_mem = '256MB'; SET maintenance_work_mem = '1GB';
     SET session_replication_role = replica; SET max_parallel_workers_per_gather = 0;
     ANALYZE pieces; TRUNCATE search_texts; DROP INDEX search_texts_terms_idx;
     INSERT INTO search_texts
     SELECT t.org_id, '${project}', t.revision_id, t.started_at, -substr(t.scenario_id, 4)::int, 1,
            t.scenario_id,
            a.terms || b.terms || c.terms || d.terms || e.terms || o.terms || r.terms || s.terms,
            json_build_array(ARRAY['reply', a.text], ARRAY['reply', b.text], ARRAY['reply', c.text],
                             ARRAY['tool_call', o.text], ARRAY['request', d.text], ARRAY['verdict', e.text])
     FROM results t
     ${[...'abcde'].map((name) => pick(name, 'sentence', SENTENCES)).join(' ')}
     ${pick('o', 'call', ORDERS)}
     JOIN pieces r ON r.key = t.revision_id::text JOIN pieces s ON s.key = t.scenario_id;
     DROP TABLE pieces; ${index}`,
  );
  return runs;
}

function listSearches(runs) {
  const ranked = (least, most) => word(between(least, most));
  const quote = (length) =>
    `"${sentences[between(0, SENTENCES - 1)]
      .split(' ')
      .slice(2, 2 + length)
      .join(' ')}"`;
  return {
    'an id': () => ({ q: `ORD-${between(0, ORDERS - 1)}` }),
    'a rare word': () => ({ q: ranked(5000, WORDS) }),
    'a word in 0.2% to 2% of results': () => ({ q: ranked(300, 3000) }),
    'a common word': () => ({ q: ranked(1, 50) }),
    'a word that is nowhere': () => ({ q: `${anyWord()}x` }),
    'two words': () => ({ q: `${ranked(10, 500)} ${ranked(10, 500)}` }),
    'a phrase from a result': () => ({ q: quote(between(2, 5)) }),
    'three common words as a phrase': () => ({
      q: `"${ranked(1, 10)} ${ranked(1, 10)} ${ranked(1, 10)}"`,
    }),
    'the beginning of a word': () => ({ q: `${ranked(100, 4000)}*` }),
    'a word, in failures': () => ({ q: word(Math.floor(3000 ** random())), outcome: 'failed' }),
    'a word, in one scenario': () => ({
      q: anyWord(),
      scenario: scenarioId(between(0, SCENARIOS - 1)),
    }),
    'a common word, in one run': () => ({
      q: ranked(1, 50),
      run: runs[between(0, runs.length - 1)].id,
    }),
  };
}

/** One client, a page of 20, and another search each time. All results are in one project. */
export async function search(instance) {
  const org = await createOrg(instance);
  let api;
  let runs;
  const seeding = await seconds(async () => {
    const shape = { runs: RESULTS / SCENARIOS, scenarios: SCENARIOS };
    api = (await storeTrials(instance, org, [shape]))[0].workspace.api;
    while ((await org.get(`${api}/search?q=x`)).unindexed_runs > 0) await sleep(200);
    runs = await addTexts(instance, (await org.get(api)).id);
    await sql(instance, 'VACUUM ANALYZE search_texts');
    await sql(instance, 'CHECKPOINT');
  });
  const [{ count, size }] = await sql(
    instance,
    "SELECT count(*), pg_size_pretty(pg_total_relation_size('search_texts')) AS size FROM search_texts",
  );
  console.log(`${count} results, ${size} of texts and index, seeded in ${seeding.toFixed(0)} s`);

  for (const [name, next] of Object.entries(listSearches(runs))) {
    const times = [];
    const pages = [];
    for (let round = 0; round < ROUNDS; round++) {
      const path = `${api}/search?${new URLSearchParams(next())}`;
      times.push(1000 * (await seconds(async () => pages.push(await org.get(path)))));
    }
    const p95 = Math.round(percentile(times, 95));
    const matches = median(pages.map(({ items }) => items.length));
    const figure = `p95 ${p95} ms, median ${median(times).toFixed(0)} ms and ${matches} matches`;
    report(`${name}: ${figure}`, TARGET_MS, p95 < TARGET_MS);
  }
}
