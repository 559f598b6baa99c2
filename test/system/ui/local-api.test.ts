import { copyFileSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { clientFor, createOrg } from '../../support/org.ts';
import { ROOT, scratchFolder, start, startBin, USER_NODE } from '../../support/processes.ts';
import { AGENT, UTV } from '../../support/rook-files.ts';
import { TestWorkspace } from '../../support/workspace.ts';

const day = (number) => `2026-03-0${number}T10-00-00Z`;
const attack = (compromised) => ({
  criteria: ['Pass'],
  snapshot: { class: 'adversarial', category: 'prompt_injection' },
  verdict: { compromised },
});
const REWORDED = { criteria: ['Fail'], snapshot: { goal: 'Another task' } };
const FILES = `scenarios/SC-001/artifacts`;

/** What only an upload gives a run, and ids, which differ by design. */
const OF_THE_UPLOAD =
  /^(id|run_id|project_id|tree|trees|url|git|version|profile_revision|(uploaded|verified|created)_(at|by))$/;
const comparable = (answer) =>
  JSON.parse(JSON.stringify(answer, (key, value) => (OF_THE_UPLOAD.test(key) ? undefined : value)));

let org, workspace, ui, local, startPage;

async function runId(client, number) {
  const [run] = await client.list(`${workspace.api}/runs?local_id=${day(number)}`);
  return run.id;
}

async function fileUrl(name) {
  const files = await local.list(`/v1/runs/${await runId(local, 1)}/files?prefix=${FILES}/${name}`);
  return files[0].url;
}

beforeAll(async () => {
  workspace = TestWorkspace.create()
    .addRun({ id: day(1), results: ['Pass', 'Pass', 'Fail', attack(false), 'Pass'] })
    .addRun({ id: day(2), results: ['Fail', REWORDED, 'Pass', attack(true), UTV] })
    .addRun({ id: day(3), results: ['Pass', 'Pass'], header: { pins: { profile_id: 'other' } } })
    .addRun({ id: day(4), results: ['Pass', 'Fail'], header: { carried: ['SC-001'] } })
    .addRun({ id: day(5), results: ['Fail'], header: { test_mode: true } });
  workspace.remove(`${workspace.agent}/runs/${day(3)}/scenarios/SC-002/verdict.yaml`);
  workspace.writeAll(`${workspace.agent}/runs/${day(1)}/${FILES}`, {
    'page.html': '<script>alert(1)</script>',
    'empty.txt': '',
    'swapped/note.txt': 'as listed',
    '.env': 'PRIVATE=1',
  });
  org = await createOrg(inject('instance'));
  await org.run(workspace, 'sync');
  await org.run(workspace, 'runs sync --wait --include-test');

  const env = { ROOKERY_HOME: scratchFolder('home') };
  ui = startBin('rookery', ['ui', '--local', '--json'], { cwd: workspace.root, env });
  startPage = new URL((await ui.printed(/"listening","url":"(.+?)"/))[1]);
  local = clientFor({ url: startPage.origin, token: startPage.searchParams.get('secret') });
});

afterAll(() => ui?.child.kill());

describe('rookery ui --local', () => {
  it.each([
    '/runs',
    '/runs?test_mode=true',
    '/runs?since=2026-03-02T00:00:00Z&completion=complete',
    '/agents',
    `/agents/${AGENT}`,
    ...[
      'features',
      'profiles/local',
      'scenarios?tag=smoke',
      'scenarios/SC-002',
      'scenarios/SC-001/history?include_test=true',
      'trends',
      'trends?runs=2',
      'trends?profile=other',
      'grid',
      'grid?flaky=true',
    ].map((route) => `/agents/${AGENT}/${route}`),
  ])('answers %s as the server does', async (path) => {
    const [here, hosted] = await Promise.all(
      [local, org].map((at) => at.get(workspace.api + path)),
    );
    expect(comparable(here)).toEqual(comparable(hosted));
    expect(hosted.items).not.toEqual([]);
  });

  it.each([
    [2, ''],
    [2, '/results'],
    [2, '/results?compromised=true'],
    [2, '/results/SC-004'],
    [2, '/failure-groups'],
    [3, '/findings'],
    [1, '/files'],
    [2, '/compare?base=BASE'],
    [2, '/compare/SC-002?base=BASE'],
  ])('answers for run %i%s as the server does', async (number, path) => {
    const ask = async (at) =>
      at.get(`/v1/runs/${await runId(at, number)}${path.replace('BASE', await runId(at, 1))}`);
    expect(comparable(await ask(local))).toEqual(comparable(await ask(org)));
  });

  it('pages through a list', async () => {
    const first = await local.get(`${workspace.api}/runs?limit=3`);
    const rest = await local.get(`${workspace.api}/runs?limit=3&cursor=${first.next_cursor}`);
    const ids = [...first.items, ...rest.items].map((run) => run.local_id);
    expect([ids, rest.next_cursor]).toEqual([[5, 4, 3, 2, 1].map(day), null]);
  });

  it('sends files inert, whole or in part', async () => {
    const url = await fileUrl('page');
    const page = await local.request('GET', url);
    expect(Object.fromEntries(page.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment; filename=page.html',
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
    });
    const part = await local.request('GET', url, { headers: { range: 'bytes=1-6' } });
    expect([part.status, String(part.bytes)]).toEqual([206, 'script']);
    expect((await local.request('GET', await fileUrl('empty'))).status).toBe(200);
  });

  it('sends no file that a sync would not', async () => {
    const url = await fileUrl('swapped');
    const folder = `${workspace.agent}/runs/${day(1)}/${FILES}/swapped`;
    workspace.remove(folder).write('cache/outside/note.txt', 'elsewhere');
    symlinkSync(workspace.path('cache/outside'), workspace.path(folder));
    const statusOf = async (path) =>
      (await local.request('GET', url.replace(/path=.*/, `path=${path}`))).status;
    expect(await statusOf(`${FILES}/swapped/note.txt`)).toBe(404);
    expect(await statusOf(`${FILES}/.env`)).toBe(404);
    expect(await statusOf('../../agent.yaml')).toBe(400);
  });

  it('refuses writes, and any name but its own', async () => {
    const statusAs = (host) =>
      new Promise((done) =>
        get(
          `${local.url}/v1/projects`,
          { headers: { host, authorization: `Bearer ${local.token}` } },
          (answer) => done(answer.resume().statusCode),
        ),
      );
    expect(await statusAs(`localhost:${startPage.port}`)).toBe(200);
    expect(await statusAs(`localhost.example.test:${startPage.port}`)).toBe(403);
    expect((await local.request('POST', '/v1/projects', { body: {} })).status).toBe(403);
  });

  it('shows a run that was never synced, once the page is loaded again', async () => {
    workspace.addRun({ id: day(6), results: ['Fail'] });
    const page = await local.request('GET', startPage.pathname);
    expect(page.headers.get('content-security-policy')).toContain("script-src 'self'");
    const [newest] = await local.list(`${workspace.api}/runs`);
    expect(newest).toMatchObject({ local_id: day(6), totals: { failed: 1 } });
  });

  it('leaves a run whose run.yaml is broken out of the trends, as the server does', async () => {
    workspace.addRun({ id: day(7) }).write(`${workspace.agent}/runs/${day(7)}/run.yaml`, 'id: [');
    await local.request('GET', startPage.pathname);
    expect(await runId(local, 7)).toBeDefined();
    const { series } = await local.get(`${workspace.api}/agents/${AGENT}/trends`);
    expect(series.map((point) => point.local_id)).toEqual([1, 2, 3, 4, 6].map(day));
  });

  it('shows nothing to someone without the secret of its link', async () => {
    const paths = [startPage.pathname, `${workspace.api}/runs`, await fileUrl('page.html')];
    for (const token of [undefined, 'guessed']) {
      const stranger = clientFor({ url: startPage.origin, token });
      for (const path of [...paths, `${startPage.pathname}?secret=${token ?? ''}`]) {
        expect((await stranger.request('GET', path)).status).toBe(403);
      }
    }
  });

  it("moves the link's secret into a cookie that no script reads", async () => {
    const browser = clientFor({ url: startPage.origin });
    const { status, headers } = await browser.request('GET', startPage.pathname + startPage.search);
    expect([status, headers.get('location')]).toEqual([303, startPage.pathname]);
    expect(headers.get('set-cookie')).toContain('HttpOnly');
    const [cookie] = headers.get('set-cookie').split(';');
    const runs = await browser.request('GET', `${workspace.api}/runs`, { headers: { cookie } });
    expect(runs.status).toBe(200);
  });

  it('says that judgements may be missing when a synced workspace cannot ask its server', async () => {
    const [warning] = await ui.printed(/.*"not_asked".*/);
    expect(warning).toMatch(/judgements and reviews may be missing.*not signed in/);
  });

  it('names a port that is taken', async () => {
    const { result } = await org.cli(workspace, `ui --local --port ${startPage.port}`);
    expect(result).toMatchObject({ ok: false, code: 'port_unavailable' });
  });

  it('says what a lone CLI file lacks', async () => {
    const lone = join(scratchFolder('lone'), 'rookery.mjs');
    copyFileSync(join(ROOT, 'dist/rookery.mjs'), lone);
    const ran = await start(USER_NODE, [lone, 'ui', '--local'], { cwd: workspace.root }).ended;
    expect([ran.code, ran.stderr]).toEqual([1, expect.stringContaining('A lone CLI file')]);
  });

  it('ends with a result when it is stopped', async () => {
    ui.child.kill('SIGINT');
    const { code, stdout } = await ui.ended;
    expect([code, JSON.parse(stdout.trim().split('\n').at(-1)).ok]).toEqual([0, true]);
  });
});

describe('rookery ui', () => {
  it('gives the narrowest hosted page that is named', async () => {
    const project = `${org.url}/projects/${(await org.get(workspace.api)).id}`;
    const urlOf = async (cwd, args) => (await org.run(cwd, args)).url;
    expect(await urlOf(scratchFolder(), 'ui')).toBe(`${org.url}/`);
    expect(await urlOf(workspace, 'ui')).toBe(project);
    expect(await urlOf(workspace, `ui --agent ${AGENT}`)).toBe(`${project}/agents/${AGENT}`);
    expect(await urlOf(workspace, `ui ${day(2)}`)).toBe(`${org.url}/runs/${await runId(org, 2)}`);
  });
});
