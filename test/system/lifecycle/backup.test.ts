import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import {
  readDataFile,
  serviceVariables,
  sql,
  startInstance,
  superuserUrl,
  withConnection,
} from '../../support/instance.ts';
import { clientFor, uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { operate } from '../../support/operator.ts';
import { scratchFolder } from '../../support/processes.ts';
import { whenVerified } from '../../support/protocol-client.ts';
import { AppFolder, orderOnce, receiptOf, shopWorld } from '../../support/receipts.ts';
import { runFiles } from '../../support/rook-files.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { startReplica } from '../admin/team.ts';
import { gatedProject, runId } from '../gate/gating.ts';
import { judgeRun, regex, syncRuns, workspaceWith } from '../judging/fixtures.ts';
import { whenIndexed } from '../search/searching.ts';
import {
  deleteRun,
  objectsOf,
  readFile,
  startAgeingRelay,
  whenCollected,
  withStore,
} from './support.ts';

const NOWHERE = { dataDir: scratchFolder() };
const backup = join(scratchFolder('backup'), 'saved');
const attestation = join(scratchFolder('attestation'), 'gate.json');
const workspace = workspaceWith([regex('finished')]);
const app = new AppFolder().addReceipts({ first: receiptOf(shopWorld(), orderOnce) });
let source, restored, org, run, busy, acknowledged;

/** Every row of the org that syncs into another org cannot change, in Postgres's own text. */
async function rowsOf(instance, orgId, skipped = []) {
  const tables = await sql(
    instance,
    `SELECT table_name AS name FROM information_schema.columns
     WHERE table_schema = 'public' AND column_name = 'org_id' AND table_name <> ALL ($1)`,
    [['outbox', 'tokens', ...skipped]],
  );
  const reads = tables.map(
    ({ name }) => `SELECT '${name}' || t::text AS row FROM ${name} t WHERE org_id = $1`,
  );
  return sql(instance, `${reads.join(' UNION ALL ')} ORDER BY 1`, [orgId]);
}

/** The variables of the source's API and of its owner, for its own database or another. */
function variablesFor(database = new URL(serviceVariables(source).DATABASE_URL).pathname) {
  const variables = serviceVariables(source);
  const url = Object.assign(new URL(variables.DATABASE_URL), { pathname: database });
  const api = { ...variables, PORT: '0', DATABASE_URL: url.href };
  url.username = 'rookery_owner';
  url.password = JSON.parse(readDataFile(source, 'secrets.json')).postgresOwner;
  return { api, owner: { ...variables, DATABASE_URL: url.href } };
}

const onSource = (args, env) => operate(NOWHERE, args, { ...variablesFor().owner, ...env });

beforeAll(async () => {
  source = await startSideInstance(inject('instance'));
  org = await seedOrg(source);
}, 400_000);

it('a backup is made while another org syncs and deletes', async () => {
  workspace.write(`${workspace.run}/big.bin`, randomBytes(700_000));
  await org.run(workspace, 'sync');
  [run] = await syncRuns(org, workspace);
  await judgeRun(org, run);
  await org.run(workspace, `gate ${run.id} --attestation ${attestation}`);
  await org.run(app, 'twin sync --wait');
  await source.operate('credits', 'grant', '--org', org.slug, '--amount', '12.5');

  await whenIndexed(org, workspace);

  const other = await seedOrg(source);
  busy = { org: other, ...(await gatedProject(other)) };
  acknowledged = await busy.send(['Pass'], { id: 'before' });
  const saving = onSource(['backup', backup, '--include-secret-key']);
  let saved;
  saving.then((ran) => (saved = ran));
  for (let round = 0; !saved && round < 10; round++) {
    await busy.send(['Pass'], { id: `kept-${round}` });
    await deleteRun(other, await busy.send(['Fail'], { id: `gone-${round}` }));
    await other.post(`${busy.api}/collections`, { now: false });
  }
  expect(await saving).toMatchObject({ code: 0, result: { lost_packs: [] } });
}, 400_000);

afterAll(() => Promise.all([source?.stop(), restored?.stop()]));

describe('a backup', () => {
  it('restores into an empty instance with the same runs, bytes, ledger and valid attestations', async () => {
    const dataDir = scratchFolder('data');
    expect(await operate({ dataDir }, ['restore', backup])).toMatchObject({ code: 0 });
    restored = await startInstance({ dataDir });
    const again = clientFor({ url: restored.url, token: org.token });

    const orgId = (await again.get('/v1/me')).org.id;
    expect(await rowsOf(restored, orgId)).toEqual(await rowsOf(source, orgId));
    expect(await again.list(`${workspace.api}/runs`)).toEqual([run]);
    expect(await again.list(`${workspace.api}/search?q=finished`)).toHaveLength(1);
    const ledger = await again.list('/v1/credits/ledger');
    expect(ledger.map(({ amount }) => amount)).toContain(12.5);
    expect(ledger).toEqual(await org.list('/v1/credits/ledger'));

    const pulled = new TestWorkspace();
    await again.run(pulled, `pull --project ${workspace.project} --runs .`);
    expect(pulled.digests()).toEqual(workspace.digests());

    const keys = join(scratchFolder(), 'keys.json');
    writeFileSync(keys, JSON.stringify(await again.get('/.well-known/attestation-keys.json')));
    const verify = `attest verify ${attestation} --key ${keys} --org ${org.slug} --project ${workspace.project} --allow-partial --evidence ${pulled.path(workspace.run)}`;
    expect(await again.run(pulled, verify)).toMatchObject({ valid: true, decision: 'pass' });
    // Signing again needs the sealed key, and so the secret key.
    expect(await again.post(`/v1/runs/${run.id}/decisions`)).toMatchObject({ decision: 'pass' });

    const other = clientFor({ url: restored.url, token: busy.org.token });
    const runs = await other.list(`${busy.api}/runs?limit=1000`);
    expect(await other.get(`/v1/runs/${acknowledged.id}`)).toEqual(acknowledged);
    for (const { id } of runs) {
      expect((await whenVerified(other, id)).verification).toBe('verified');
    }
    expect(await operate(restored, ['check'])).toMatchObject({ code: 0, result: { ok: true } });
    expect(await operate(restored, ['backup', scratchFolder('backup')])).toMatchObject({ code: 0 });
    const unforced =
      'SELECT relname FROM pg_class WHERE relrowsecurity AND NOT relforcerowsecurity';
    expect(await sql(restored, unforced)).toEqual([]);
    const foreignKeys =
      "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1";
    expect(await sql(restored, foreignKeys)).toEqual(await sql(source, foreignKeys));
  }, 400_000);

  it('restores into the database at DATABASE_URL, beside its own packs and without its key', async () => {
    const database = uniqueName('restored');
    await sql(source, `CREATE DATABASE "${database}" OWNER rookery_owner`);
    const { owner, api } = variablesFor(database);
    const key = { ROOKERY_SECRET_KEY: randomBytes(32).toString('hex') };
    const restore = (...flags) =>
      operate(NOWHERE, ['restore', backup, '--new-secret-key', ...flags], { ...owner, ...key });
    expect((await restore()).stderr).toContain('The bucket has packs');
    expect(await restore('--reuse-bucket')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('keys rotate'),
    });
    expect((await restore('--reuse-bucket')).stderr).toContain('The database is not empty');

    expect(await operate(NOWHERE, ['keys', 'rotate'], { ...api, ...key })).toMatchObject({
      code: 0,
    });
    const replica = await startReplica(source, { ...api, ...key });
    onTestFinished(replica.stop);
    const again = replica.as(org);
    expect((await readFile(again, run, 'big.bin')).bytes).toHaveLength(700_000);
    expect(await again.post(`/v1/runs/${run.id}/decisions`)).toMatchObject({ decision: 'pass' });
    expect((await again.get('/.well-known/attestation-keys.json')).keys).toHaveLength(2);
  });

  it('is refused without its key, when damaged, and by an instance that has data', async () => {
    const restore = (folder, into = { dataDir: scratchFolder('data') }) =>
      operate(into, ['restore', folder]);
    const changed = (file, text) => {
      const copy = scratchFolder('backup');
      cpSync(backup, copy, { recursive: true });
      writeFileSync(join(copy, file), text);
      return copy;
    };
    const index = JSON.parse(readFileSync(join(backup, 'backup.json'), 'utf8'));
    const refusals = await Promise.all([
      restore(changed('secret-key', 'another key')),
      restore(changed('backup.json', JSON.stringify({ ...index, version: 2 }))),
      restore(changed('tables/runs.ndjson.gz', '')),
      restore(scratchFolder()),
      restore(backup, source),
      onSource(['backup', backup]),
      operate(NOWHERE, ['backup', scratchFolder()], serviceVariables(source)),
    ]);
    expect(refusals.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual(
      [
        /^1 .*ROOKERY_SECRET_KEY/,
        /^1 .*format version 2/,
        /^1 .*damaged.*runs\.ndjson/,
        /^1 .*no backup/,
        /^1 .*holds an instance/,
        /^1 .*not empty/,
        /^1 .*tables' owner/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  }, 300_000);
});

describe("the operator's collection", () => {
  it('deletes no pack while a backup runs, and no unindexed object until it is old', async () => {
    const project = await gatedProject(org);
    const kept = await project.send(['Fail']);
    const [indexed] = await objectsOf(source, project.id);
    const orphan = indexed.replace(/[^/]+$/, randomUUID());
    await withStore(source, (store) => store.put(orphan, randomBytes(10)));
    await deleteRun(org, await project.send(['Fail'], { id: 'gone' }));
    await whenCollected(source, project);
    const collect = async (env) =>
      (await onSource(['collect', '--org', org.slug, '--grace-seconds', '0'], env)).result;

    const aged = { S3_ENDPOINT: await startAgeingRelay(source) };
    await withConnection(superuserUrl(source), async (client) => {
      const before = await objectsOf(source, project.id);
      expect(before).toContain(orphan);
      await client.query("SELECT pg_advisory_lock(hashtextextended('backup', 0))");
      expect(await collect(aged)).toMatchObject({ done: false, packs: 0 });
      expect(await objectsOf(source, project.id)).toEqual(before);
    });
    expect(await collect(aged)).toMatchObject({ done: true });
    expect(await objectsOf(source, project.id)).toEqual([indexed]);
    expect((await readFile(org, kept, 'run.yaml')).status).toBe(200);
  });
});

describe('check', () => {
  it('rebuilds derived rows from the bytes', async () => {
    const orgId = (await org.get('/v1/me')).org.id;
    const stamped = ['run_revisions', 'receipts'];
    const backlog = 'SELECT FROM search_backlog WHERE org_id = $1';
    const allIndexed = () => expect.poll(() => sql(source, backlog, [orgId])).toEqual([]);
    await allIndexed();
    const before = await rowsOf(source, orgId, stamped);
    for (const table of ['results', 'findings', 'definitions', 'tree_files']) {
      await sql(source, `DELETE FROM ${table} WHERE org_id = $1`, [orgId]);
    }
    await sql(source, 'UPDATE run_revisions SET passed = 9 WHERE org_id = $1', [orgId]);
    await sql(source, "UPDATE receipts SET result = 'error' WHERE org_id = $1", [orgId]);

    expect(await onSource(['check', '--rebuild', '--org', org.slug])).toMatchObject({
      code: 0,
    });
    await allIndexed();
    expect(await rowsOf(source, orgId, stamped)).toEqual(before);
    expect(await org.get(`/v1/runs/${run.id}`)).toMatchObject({
      ...run,
      verified_at: expect.any(String),
    });
    await expect.poll(() => org.list(`${app.api}/receipts`)).toMatchObject([{ result: 'passed' }]);
  });

  it('names a damaged pack and its run, whose rows it leaves; a backup names a lost one', async () => {
    const project = await gatedProject(org);
    const sent = await project.sendFiles(runFiles({ id: runId(2) }), { id: runId(2) });
    const [key] = await objectsOf(source, project.id);
    await withStore(source, async (store) => {
      const pack = await store.find(key);
      pack[pack.length - 1] ^= 1;
      await store.put(key, pack);
    });

    const { code, result } = await onSource(['check', '--rebuild', '--org', org.slug]);
    expect(code).toBe(1);
    expect(result.projects.flatMap(({ damage }) => damage)).toMatchObject([
      { kind: 'pack', id: key.split('/').at(-1) },
      { kind: 'tree', id: sent.tree },
    ]);
    expect(await org.get(`/v1/runs/${sent.id}`)).toEqual(sent);

    await sql(source, 'UPDATE packs SET stale = true WHERE project_id = $1', [project.id]);
    expect(await onSource(['collect'])).toMatchObject({
      code: 1,
      result: { done: false },
      stderr: expect.stringMatching(`${project.id}: .* is damaged`),
    });

    await withStore(source, (store) => store.delete(key));
    expect((await readFile(org, sent, 'run.yaml')).status).toBe(503);
    const saved = await onSource(['backup', scratchFolder('backup')]);
    expect(saved).toMatchObject({ code: 1, result: { lost_packs: [key] } });
  });
});
