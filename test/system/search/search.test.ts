import { beforeAll, describe, expect, inject, it } from 'vitest';
import { sql, superuserUrl, withConnection } from '../../support/instance.ts';
import { uniqueName } from '../../support/org.ts';
import {
  folderWith,
  inspectHeader,
  inspectSample,
  jsonLines,
  junitReport,
  promptfooResults,
  promptfooRow,
  testCase,
} from '../../support/result-files.ts';
import { RUN_ID, runFiles } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { addMember, addProject, addToken, outcomeOf, tablesHolding } from '../admin/team.ts';
import { deleteRun } from '../lifecycle/support.ts';
import { searchIn, whenIndexed } from './searching.ts';

const instance = inject('instance');
const LATER = '2026-03-02T10-00-00Z';
const MANY = 2100;
const responseOf = (id) => `scenarios/${id}/response.json`;
const secrets = [uniqueName('leak'), uniqueName('leak')];
let org;
let project;
let runs;

const search = (q, filters) => searchIn(org, project, q, filters);
const found = async (q, filters) =>
  (await search(q, filters)).items.map((match) => `${match.scenario_id} ${match.part}`);

beforeAll(async () => {
  org = await seedOrg(instance);
  const files = runFiles({ results: ['Pass', 'Fail', 'Pass', 'Pass'] });
  files[responseOf('SC-002')].output = 'Sorry,\0 order ORD-1042 cannot be refunded. 退款失败';
  files[responseOf('SC-003')].output = secrets[0];
  files[responseOf('SC-004')].output = secrets[1];
  files['scenarios/SC-001/request.json'].goal = 'Where is my parcel?';
  files['scenarios/SC-002/verdict.yaml'].summary = 'It refused without grounds.';
  files['scenarios/SC-001/hooks.json'] = {
    phases: { execute: { data: { calls: [{ name: 'track_shipment', args: { id: 'PX-9' } }] } } },
  };
  project = TestWorkspace.create().addRun({ id: LATER });
  project.writeAll(project.run, files);
  await org.run(project, 'runs sync --wait');
  runs = await org.list(`${project.api}/runs`);
  await whenIndexed(org, project);
});

describe('search', () => {
  it('finds the one result with a word in its reply, by the CLI', async () => {
    expect(await org.run(project, `search ord-1042 退款 --run ${RUN_ID}`)).toMatchObject({
      matches: [
        {
          run_id: runs[1].id,
          scenario_id: 'SC-002',
          outcome: 'failed',
          excerpt: expect.stringContaining('order ORD-1042 cannot be refunded'),
        },
      ],
      more: false,
    });
  });

  it.each([
    ['parcel', 'SC-001 request'],
    ['track_shipment PX-9', 'SC-001 tool_call'],
    ['"without grounds"', 'SC-002 verdict'],
    ['refund*', 'SC-002 reply'],
  ])('finds %s', async (q, match) => {
    expect(await found(q)).toEqual([match]);
  });

  it('filters, and lists the newest run first', async () => {
    const runsOf = async (filters) =>
      (await search('task', filters)).items.map(({ run_local_id: id }) => id);
    expect(await runsOf({ outcome: 'failed', agent: 'helper' })).toEqual([LATER, RUN_ID]);
    expect(await runsOf({ scenario: 'SC-003' })).toEqual([RUN_ID]);
    expect(await runsOf({ run: runs[0].id })).toEqual([LATER, LATER]);
    expect(await runsOf({ since: '2026-03-02T10:00:00Z' })).toEqual([LATER, LATER]);
    expect(await runsOf({ until: '2026-03-02T10:00:00Z' })).toEqual(Array(4).fill(RUN_ID));
    expect(await runsOf({ branch: 'other' })).toEqual([]);
  });

  it.each(['q=%3F', 'q=a%00', `q=${'a'.repeat(301)}`, 'q=a&cursor=x'])(
    'refuses bad input %#',
    async (q) => {
      expect(await outcomeOf(org, 'GET', `${project.api}/search?${q}`)).toBe('400 invalid_request');
    },
  );

  it('shows nothing to those who may not see the project', async () => {
    const other = await addProject(org);
    const pinned = await addToken(org, { projects: [other.id] });
    const viewer = await addMember(instance, org, 'viewer');
    await sql(instance, 'UPDATE projects SET restricted = true WHERE id = $1', [
      runs[0].project_id,
    ]);
    const path = `/v1/projects/${runs[0].project_id}/search?q=parcel`;
    for (const client of [pinned, viewer, await seedOrg(instance)]) {
      expect(await outcomeOf(client, 'GET', path)).toBe('404 not_found');
    }
    const own = `/v1/projects/${other.id}/search?q=parcel&run=${runs[1].id}`;
    expect(await pinned.list(own)).toEqual([]);
  });

  it("uses the index as the application's role, for its own org alone", async () => {
    const [row] = await sql(instance, 'SELECT * FROM search_texts WHERE project_id = $1', [
      runs[0].project_id,
    ]);
    const lookUpAs = (orgId) =>
      withConnection(superuserUrl(instance), async (client) => {
        await client.query(`BEGIN; SET LOCAL ROLE rookery_app; SET LOCAL app.org = '${orgId}'`);
        const hits = 'SELECT FROM find_search_hits($1, $2, 10)';
        const { rowCount } = await client.query(hits, [row.project_id, row.terms]);
        const used = "SELECT pg_stat_get_xact_numscans('search_texts_terms_idx'::regclass)::int";
        return [rowCount, (await client.query(`${used} AS scans`)).rows[0].scans];
      });
    expect(await lookUpAs(row.org_id)).toEqual([1, 1]);
    expect(await lookUpAs((await (await seedOrg(instance)).get('/v1/me')).org.id)).toEqual([0, 1]);
  });

  it('reads every imported format, and pages through more than one stretch', async () => {
    const line = (_, n) => ({
      scenario_id: `case-${n}`,
      outcome: 'passed',
      input: 'Hello',
      output: `Common${n % 1025 === 5 ? ' seldom' : ''}`,
    });
    const lines = jsonLines(Array.from({ length: MANY }, line));
    const folder = folderWith({
      'own.jsonl': Buffer.from(`\ufeff${lines}`, 'utf16le'),
      'junit.xml': junitReport([testCase('prints', '<system-out>a walrus</system-out>')]),
      'promptfoo.json': promptfooResults([promptfooRow('asks', [], { output: 'a walrus' })]),
      'inspect.json': JSON.stringify({
        ...inspectHeader(),
        samples: [
          inspectSample(1, 'C', { messages: [{ role: 'assistant', content: 'a walrus' }] }),
        ],
      }),
    });
    const id = uniqueName('imported');
    const imported = { api: `/v1/projects/${id}` };
    for (const file of ['own.jsonl', 'junit.xml', 'promptfoo.json', 'inspect.json']) {
      await org.run(folder, `import ${file} --project ${id}`);
    }
    await whenIndexed(org, imported);
    expect((await searchIn(org, imported, 'walrus')).items).toHaveLength(3);

    const idsOf = async (words) =>
      (await org.run(folder, `search ${words} --project ${id}`)).matches.map((m) => m.scenario_id);
    expect(await idsOf('seldom')).toEqual(['case-5', 'case-1030', 'case-2055']);
    expect(await idsOf('common --limit 9999')).toEqual(
      Array.from({ length: MANY }, (_, n) => `case-${n}`),
    );
  });
});

describe('the index', () => {
  it('has only the latest revision of a run', async () => {
    const path = `${project.agent}/runs/${LATER}/${responseOf('SC-001')}`;
    await org.run(project.replace(path, 'I finished', 'Reworded'), 'runs sync');
    await whenIndexed(org, project);
    expect(await found('task', { run: runs[0].id })).toHaveLength(2);
    expect(await found('reworded')).toEqual(['SC-001 reply']);
  });

  it.each([
    ['the purge', 0, ['purge', 'index']],
    ['the job', 1, ['index', 'purge']],
  ])('loses a file that is purged while it is read, if %s goes first', async (_, at, order) => {
    const [{ org_id: orgId, latest_id: revision }] = await sql(
      instance,
      'SELECT * FROM runs WHERE id = $1',
      [runs[1].id],
    );
    expect(await found(secrets[at])).toHaveLength(1);
    await sql(
      instance,
      `DELETE FROM search_texts WHERE revision_id = '${revision}';
       INSERT INTO search_backlog VALUES ('${revision}', '${orgId}', '${runs[1].project_id}')`,
    );
    expect(await search('parcel')).toMatchObject({ items: [], unindexed_runs: 1 });
    const body = { tree: runs[1].tree, path: responseOf(`SC-00${3 + at}`), reason: 'A leak' };
    const job = `INSERT INTO outbox (id, org_id, topic, payload) VALUES (uuidv7(), $1, 'search.index', '{}')`;
    const steps = {
      purge: () => org.post(`${project.api}/purges`, body),
      index: () => sql(instance, job, [orgId]),
    };
    await withConnection(superuserUrl(instance), async (client) => {
      await client.query(
        `BEGIN; SELECT FROM search_backlog WHERE revision_id = '${revision}' FOR UPDATE`,
      );
      const behind = `WITH RECURSIVE queue (pid) AS (
        SELECT ${client.processID} UNION
        SELECT a.pid FROM pg_stat_activity a JOIN queue q ON q.pid = ANY (pg_blocking_pids(a.pid)))
        SELECT FROM queue OFFSET 1`;
      const started = [];
      for (const name of order) {
        started.push(steps[name]());
        await expect.poll(() => sql(instance, behind)).toHaveLength(started.length);
      }
      await client.query('COMMIT');
      await Promise.all(started);
    });
    expect(await tablesHolding(instance, secrets[at])).toEqual([]);
    await whenIndexed(org, project);
    expect(await tablesHolding(instance, secrets[at])).toEqual([]);
    expect(await found('parcel')).toEqual(['SC-001 request']);
  });

  it('loses a deleted run at once, and has it again once it is restored', async () => {
    expect((await deleteRun(org, runs[0])).status).toBe(200);
    expect(await search('reworded')).toMatchObject({ items: [], unindexed_runs: 0 });
    expect(await tablesHolding(instance, `Reworded SC-001 in ${LATER}`)).toEqual([]);
    await org.run(project, `restore run ${LATER}`);
    await org.run(project, 'runs sync');
    await whenIndexed(org, project);
    expect(await found('reworded')).toEqual(['SC-001 reply']);
  });
});
