import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, inject, it } from 'vitest';
import { sha256 } from '#protocol/node';
import { sql, superuserUrl, withConnection } from '../../support/instance.ts';
import { uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { whenVerified } from '../../support/protocol-client.ts';
import { AppFolder, orderOnce, receiptOf, shopWorld } from '../../support/receipts.ts';
import { runFiles, scenario, toBytes } from '../../support/rook-files.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { tablesHolding } from '../admin/team.ts';
import { gatedProject, runId } from '../gate/gating.ts';
import { judgementsOf, judgeRun, regex } from '../judging/fixtures.ts';
import { whenIndexed } from '../search/searching.ts';
import { auditOf, readFile, storeHolds, whenCollected, whenWaitingFor } from './support.ts';

const instance = inject('instance');
const VERDICT = 'scenarios/SC-001/verdict.yaml';
const RESPONSE = 'scenarios/SC-001/response.json';
let org;

beforeAll(async () => {
  org = await seedOrg(instance);
});

function purge(project, { tree }, path, more = {}) {
  return org.request('POST', `${project.api}/purges`, {
    body: { tree, path, reason: 'A leak', ...more },
  });
}

const holding = (text) => tablesHolding(instance, text);

describe('a purge', () => {
  it('takes a file out of packs, rows and later uploads, and leaves its digest', async () => {
    const secret = uniqueName('leaked');
    const project = await gatedProject(org);
    const files = runFiles({ results: ['Fail', 'Pass'] });
    files[VERDICT].criteria[0].evidence = secret;
    const run = await project.sendFiles(files);
    // Its pack holds a second copy, which the index does not point at.
    const twin = await project.sendFiles(
      { ...runFiles({ id: runId(2) }), 'copy.txt': toBytes(VERDICT, files[VERDICT]) },
      { id: runId(2) },
    );
    const decision = await project.decide(run);
    expect(await holding(secret)).toEqual(expect.arrayContaining(['results', 'gate_decisions']));

    const reach = { copies: 2, runs: 2, other_files: 0 };
    expect((await purge(project, run, VERDICT, { dry_run: true })).body).toMatchObject({
      purge: null,
      reach,
    });
    expect(await storeHolds(instance, project.id, secret)).toBe(true);
    const cached = { 'if-none-match': (await readFile(org, twin, 'copy.txt')).headers.get('etag') };
    const { body } = await purge(project, run, VERDICT);
    const chunks = [sha256(toBytes(VERDICT, files[VERDICT]))];
    expect(body).toMatchObject({ purge: { chunks }, reach });
    expect((await purge(project, run, VERDICT)).body.purge.id).toBe(body.purge.id);
    expect(await auditOf(org, 'file.purge', project)).toMatchObject([{ details: { chunks } }]);
    expect((await readFile(org, twin, 'copy.txt', cached)).body.code).toBe('file_purged');

    await whenCollected(instance, project);
    expect(await org.list(`${project.api}/purges`)).toMatchObject([
      { erased_at: expect.any(String) },
    ]);
    expect(await whenVerified(org, run.id)).toMatchObject({
      completion: 'incomplete',
      tree: run.tree,
    });
    expect(await org.list(`/v1/runs/${run.id}/findings`)).toContainEqual(
      expect.objectContaining({ code: 'purged', file: VERDICT }),
    );
    expect((await readFile(org, run, RESPONSE)).bytes).toEqual(toBytes(RESPONSE, files[RESPONSE]));
    expect(await org.get(`/v1/decisions/${decision.id}`)).toMatchObject({
      decision: 'block',
      reason_codes: ['failed'],
    });

    const later = await project.sendFiles(
      {
        ...runFiles({ id: runId(3), results: ['Pass'] }),
        'again.txt': toBytes(VERDICT, files[VERDICT]),
      },
      { id: runId(3) },
    );
    expect(await project.gate(later)).toBe('1 evidence_erased incomplete');
    expect(await storeHolds(instance, project.id, secret)).toBe(false);
    expect(await holding(secret)).toEqual([]);
  });

  it('keeps a run blocked whose earlier revision had the failure, whatever the policy', async () => {
    const project = await gatedProject(org);
    const failed = await project.send(['Fail']);
    const rewritten = await project.send(['Pass'], { base: failed.tree });
    expect(await project.gate(rewritten)).toBe('1 failure_cleared');
    await purge(project, failed, VERDICT);
    await project.setPolicy({ allow_rewritten_runs: true });
    await expect.poll(() => project.gate(rewritten)).toBe('1 evidence_erased');
  });

  it("erases a judgement's quotes, and keeps its outcome", async () => {
    const secret = uniqueName('leaked');
    const project = await gatedProject(org);
    const snapshot = { ...regex('leaked-\\w+'), forbidden: ['finished'] };
    const files = runFiles({ results: [{ criteria: ['Pass'], snapshot }] });
    files[RESPONSE].output += ` ${secret}`;
    const run = await project.sendFiles(files);
    await judgeRun(org, run);
    const read = () => org.get(`/v1/runs/${run.id}/judgements/SC-001`);
    const { outcome } = await read();
    // As if a model had been asked, and had quoted it.
    await sql(
      instance,
      `WITH reply AS (
         INSERT INTO model_calls (id, org_id, project_id, input_digest, provider, model,
                                  prompt_version, charged, finish_reason, raw_reply)
         SELECT gen_random_uuid(), org_id, id, '', '', '', 1, 0, 'stop', $2 FROM projects WHERE id = $1
         RETURNING id)
       UPDATE judgements SET criteria = jsonb_set(criteria, '{0,model_call_id}', to_jsonb(reply.id))
       FROM reply WHERE project_id = $1`,
      [project.id, secret],
    );
    await whenIndexed(org, project);
    const tables = ['judgements', 'model_calls', 'results', 'search_texts'];
    expect((await holding(secret)).sort()).toEqual(tables);

    await purge(project, run, RESPONSE, { force: true });
    await whenVerified(org, run.id);
    expect(await holding(secret)).toEqual([]);
    expect(await read()).toMatchObject({ outcome });
  });

  it('leaves the rest of the run to be read and judged, whichever file it takes', async () => {
    const project = await gatedProject(org);
    const result = { criteria: ['Fail'], snapshot: regex('finished') };
    const run = await project.send([result, result, result]);
    for (const path of [RESPONSE, 'scenarios/SC-002/snapshot.yaml', 'run.yaml', 'report.yaml']) {
      expect((await purge(project, run, path)).status).toBe(200);
    }
    await whenVerified(org, run.id);
    await org.get(`/v1/runs/${run.id}/judging/estimate`);
    expect(await judgeRun(org, run)).toMatchObject({ status: 'done' });
    const outcomes = (await judgementsOf(org, run)).map(({ outcome }) => outcome);
    expect(outcomes).toEqual(['unverifiable', 'unverifiable', 'passed']);
    for (const page of ['results/SC-001', 'results/SC-002', 'judgements/SC-001', 'rewrites']) {
      await org.get(`/v1/runs/${run.id}/${page}`);
    }
  });

  it('lets no check pass on what is left of the evidence', async () => {
    const project = await gatedProject(org);
    const hooks = 'scenarios/SC-001/hooks.json';
    const files = runFiles({ results: [{ criteria: ['Pass'], snapshot: regex('finished') }] });
    const run = await project.sendFiles({ ...files, [hooks]: { note: uniqueName('leaked') } });
    expect((await purge(project, run, hooks, { force: true })).status).toBe(200);
    await whenVerified(org, run.id);
    await judgeRun(org, run);
    expect(await judgementsOf(org, run)).toMatchObject([{ outcome: 'unverifiable' }]);
  });

  it('waits for a decision that has read the file, and erases its quote too', async () => {
    const secret = uniqueName('leaked');
    const project = await gatedProject(org);
    const files = runFiles({ results: ['Fail'] });
    files[VERDICT].criteria[0].evidence = secret;
    const run = await project.sendFiles(files);
    const underWay = await withConnection(superuserUrl(instance), async (client) => {
      // The decision's row needs this one.
      await client.query('BEGIN');
      await client.query('SELECT FROM projects WHERE id = $1 FOR UPDATE', [project.id]);
      const deciding = project.decide(run);
      const blocked =
        'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))';
      await expect.poll(async () => (await client.query(blocked)).rowCount).toBe(1);
      const purging = purge(project, run, VERDICT);
      await whenWaitingFor(instance, `erase:${project.id}`, 1);
      return [deciding, purging];
    });
    const [decision] = await Promise.all(underWay);
    expect(JSON.stringify(decision)).toContain(secret);
    expect(await holding(secret)).toEqual([]);
  });

  it('asks before it reaches a baseline or another file, and refuses an empty file', async () => {
    const project = await gatedProject(org);
    const shared = randomBytes(512 * 1024);
    const logs = { 'a.bin': Buffer.concat([shared, Buffer.from('a')]), 'b.bin': shared, empty: '' };
    const run = await project.sendFiles({ ...runFiles(), ...logs });
    const baseline = await project.send(['Pass'], { id: runId(2) });
    const answers = [
      await purge(project, run, 'a.bin'),
      await purge(project, baseline, VERDICT),
      await purge(project, run, 'empty'),
      await purge(project, run, 'absent'),
    ];
    expect(answers.map(({ body }) => body.code)).toEqual([
      'evidence_pinned',
      'evidence_pinned',
      'not_purgeable',
      'not_found',
    ]);
    expect(await org.list(`${project.api}/purges`)).toEqual([]);
  });

  it('reaches definitions and receipts, and pull and sync go on, by the CLI', async () => {
    const secret = uniqueName('leaked');
    const workspace = TestWorkspace.create().addRun();
    const path = 'scenarios/SC-002.yaml';
    workspace.write(`${workspace.agent}/${path}`, scenario('SC-002', { title: secret }));
    await org.run(workspace, 'sync');
    const [{ trees }] = await org.list(`${workspace.api}/agents`);
    const command = `purge file ${path} --tree ${trees.definitions} --reason leak`;
    expect(await org.cli(workspace, command)).toMatchObject({
      code: 1,
      result: { reach: { versions: 1 } },
    });
    await org.run(workspace, `${command} --yes`);
    await org.run(
      workspace.write(`${workspace.agent}/features/F-002.yaml`, { local_id: 'F-002' }),
      'sync',
    );

    const pulled = new TestWorkspace();
    const { warnings } = await org.cli(pulled, `pull --project ${workspace.project} .`);
    expect(warnings).toMatchObject([{ code: 'purged', path: `${workspace.agent}/${path}` }]);
    expect(pulled.digests()).toEqual(
      workspace.remove(`${workspace.agent}/${path}`).remove(`${workspace.agent}/runs`).digests(),
    );

    const app = new AppFolder().addReceipts({
      one: receiptOf(shopWorld(), orderOnce, { scenario: `${secret}@1` }),
    });
    const [receipt] = (await org.run(app, 'twin sync --wait')).receipts;
    await purge(app, await org.get(`/v1/receipts/${receipt.id}`), 'run.json');
    expect((await org.post(`/v1/receipts/${receipt.id}/decisions`)).reason_codes).toContain(
      'evidence_erased',
    );
    expect(await holding(secret)).toEqual([]);
  });
});
