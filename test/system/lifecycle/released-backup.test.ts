// test/fixtures/README.md says what the backup holds.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { operate } from '../../support/operator.ts';
import { clientFor } from '../../support/org.ts';
import { mustRun, ROOT, scratchFolder } from '../../support/processes.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { runId } from '../gate/gating.ts';

const API = '/v1/projects/shop';
const folder = scratchFolder('released');
const read = (name) => readFileSync(join(folder, name), 'utf8');
let instance, org, released, migrated;

const listed = (path) => released.answers[path].items;
const runOf = (day) => listed(`${API}/runs`).find((run) => run.local_id === runId(day));
const outcomesOf = async (day) =>
  (await org.list(`/v1/runs/${runOf(day).id}/results`))
    .map((result) => `${result.scenario_id} ${result.outcome} ${result.settled_by}`)
    .sort();

/** What the migration derives in SQL, and verification derives again from the files. */
const readDerived = () =>
  sql(
    instance,
    `SELECT r.local_id, v.number, t.scenario_id, t.trial, t.is_worst, t.evidence_digest,
            (SELECT jsonb_agg(file ORDER BY file) FROM jsonb_array_elements(t.files) file) AS files
     FROM results t JOIN run_revisions v ON v.id = t.revision_id JOIN runs r ON r.id = v.run_id
     ORDER BY 1, 2, 3`,
  );

async function expectAsReleased(pattern, except = []) {
  const paths = Object.keys(released.answers).filter(
    (path) => pattern.test(path) && !except.some((part) => path.includes(part)),
  );
  expect(paths).not.toEqual([]);
  for (const path of paths) {
    const { bytes } = await org.request('GET', path);
    const answer = JSON.parse(String(bytes).replaceAll(instance.url, released.url));
    // A result of the older layout now lists the file that defines it, too.
    answer.files &&= answer.files.filter((file) => file.path !== 'scenarios.yaml');
    expect(answer, path).toMatchObject(released.answers[path]);
  }
}

beforeAll(async () => {
  await mustRun('tar', ['-xzf', join(ROOT, 'test/fixtures/released-backup.tar.gz'), '-C', folder]);
  released = JSON.parse(read('released.json'));
  instance = await startSideInstance(inject('instance'), {
    workers: 0,
    env: { ROOKERY_SECRET_KEY: read('backup/secret-key') },
    async fill(variables) {
      const restore = ['restore', join(folder, 'backup'), '--reuse-bucket'];
      const ran = await operate({ dataDir: scratchFolder() }, restore, variables);
      if (ran.code !== 0) throw new Error(ran.stderr);
    },
  });
  org = clientFor({ url: instance.url, token: released.token });
  migrated = await readDerived();
});

afterAll(() => instance?.stop());

describe('a backup of the released commit, before any worker runs', () => {
  it('has every row', async () => {
    // The evidence digests moved into `results`, and the migrations queue work.
    const saved = Object.entries(JSON.parse(read('backup/backup.json')).tables).filter(
      ([name]) => !['result_evidence', 'outbox'].includes(name),
    );
    const counts = saved.map(([name]) => `(SELECT count(*)::int FROM ${name}) AS ${name}`);
    const [found] = await sql(instance, `SELECT ${counts.join()}`);
    expect(found).toEqual(Object.fromEntries(saved.map(([name, { lines }]) => [name, lines])));
  });

  it('answers as the release did', async () => {
    await expectAsReleased(/^\/v1\/runs\//, [runOf(3).id]);
    await expectAsReleased(/reviews|decisions|agents|purges|ledger|attestation-keys/);
    const ids = (items) => items.map(({ id }) => id);
    for (const path of [`${API}/runs`, `${API}/receipts`]) {
      expect(ids(await org.list(path))).toEqual(ids(listed(path)));
    }
  });

  it('already counts the compromised Pass as a failure', async () => {
    expect(runOf(3)).toMatchObject({ pass_rate: 1, compromised: 1 });
    expect(await outcomesOf(3)).toEqual(['SC-001 passed uploaded', 'SC-002 failed uploaded']);
    expect(await org.get(`/v1/runs/${runOf(3).id}`)).toMatchObject({
      totals: { passed: 1, failed: 1 },
      trials: { passed: 1, failed: 1, undecided: 0 },
    });
  });

  it('shows conversations and trends', async () => {
    const path = `/v1/runs/${runOf(1).id}/results/SC-001/conversation`;
    expect((await org.get(path)).conversation.output).toBe(`I finished SC-001 in ${runId(1)}`);
    expect((await org.get(`${API}/agents/helper/trends`)).series).toHaveLength(8);
  });

  it('says that its runs wait to be indexed', async () => {
    const { length } = listed(`${API}/runs`);
    expect(await org.get(`${API}/search?q=finished`)).toMatchObject({ unindexed_runs: length });
  });

  it('does not pass the false Pass again', async () => {
    const decision = await org.post(`/v1/runs/${runOf(2).id}/decisions`);
    expect(decision.reason_codes).toContain('verification_pending');
  });
});

describe('once a worker has graded it again', () => {
  beforeAll(async () => {
    await instance.addWorker();
    const owed = "SELECT topic FROM outbox WHERE topic ~ '^(run|judg|receipt|search)'";
    while ((await sql(instance, owed)).length > 0) await new Promise((go) => setTimeout(go, 200));
  });

  it("has the migration's evidence digests and file roles", async () => {
    expect(await sql(instance, 'SELECT id FROM run_revisions WHERE rules = 1')).toEqual([]);
    expect(migrated).toHaveLength(33);
    expect(await readDerived()).toEqual(migrated);
    const undated = await sql(instance, 'SELECT local_id FROM runs WHERE NOT is_dated');
    expect(undated).toEqual([{ local_id: 'older-layout' }]);
  });

  it('can be searched', async () => {
    expect(await org.get(`${API}/search?q="finished SC-001 in ${runId(1)}"`)).toMatchObject({
      items: [{ run_id: runOf(1).id, scenario_id: 'SC-001' }],
      unindexed_runs: 0,
    });
  });

  it('has its failures grouped, whoever settled them', async () => {
    const { groups } = await org.get(`/v1/runs/${runOf(4).id}/failure-groups`);
    const explained = { actual: expect.stringMatching(/“refunded”.*I finished SC-002/) };
    expect(groups).toMatchObject([
      { scenario_ids: ['SC-002'], example: explained },
      { scenario_ids: ['SC-004'], check: 'review', example: { actual: expect.any(String) } },
    ]);
  });

  it('is settled by its judgements and reviews', async () => {
    expect(await outcomesOf(1)).toEqual(['SC-001 passed uploaded', 'SC-002 passed uploaded']);
    expect(await outcomesOf(3)).toEqual(['SC-001 passed uploaded', 'SC-002 failed uploaded']);
    expect(await outcomesOf(4)).toEqual([
      'SC-001 passed uploaded',
      'SC-002 failed hosted',
      'SC-003 passed review',
      'SC-004 failed review',
    ]);
    expect(await org.get(`/v1/runs/${runOf(5).id}`)).toMatchObject({ revision: 2, rewritten: 1 });
    expect(await org.list(`/v1/runs/${runOf(1).id}/judgements`)).toMatchObject([
      { outcome: 'passed', criteria: [{ check: 'regex' }] },
      { outcome: 'passed', criteria: [{ model: 'stand-in' }] },
    ]);
  });

  it('catches the false Pass', async () => {
    expect(runOf(2)).toMatchObject({ verification: 'verified', pass_rate: 1 });
    expect(await org.get(`/v1/runs/${runOf(2).id}`)).toMatchObject({
      verification: 'contradicted',
      pass_rate: 0,
    });
    expect(await org.post(`/v1/runs/${runOf(2).id}/decisions`)).toMatchObject({ exit_code: 2 });
  });

  it('keeps its reviews, signed decisions and receipts, and spends nothing', async () => {
    await expectAsReleased(/reviews|^\/v1\/decisions|ledger/);
    const grades = (receipts) =>
      receipts.map(({ id, result, verification }) => ({ id, result, verification }));
    expect(grades(await org.list(`${API}/receipts`))).toEqual(grades(listed(`${API}/receipts`)));
  });

  it('gives back every byte, with attestations that are valid for them', async () => {
    const pulled = new TestWorkspace({ project: 'shop' });
    await org.cli(pulled, 'pull --project shop --runs .');
    expect(pulled.digests()).toEqual(released.files);

    const keys = join(folder, 'keys.json');
    await org.run(pulled, `attest keys ${keys}`);
    for (const [day, decision] of [
      [1, 'pass'],
      [2, 'pass'],
      [4, 'block'],
    ]) {
      const file = join(folder, `attestation-${day}.json`);
      const evidence = pulled.path(`${pulled.agent}/runs/${runId(day)}`);
      const verify = `attest verify ${file} --key ${keys} --evidence ${evidence}`;
      expect((await org.cli(pulled, verify)).result).toMatchObject({ valid: true, decision });
    }
    for (const { id, subject } of listed(`${API}/decisions`)) {
      const day = Number(subject.local_id.slice(8, 10));
      expect(await org.get(`/v1/decisions/${id}/attestation`)).toEqual(
        JSON.parse(read(`attestation-${day}.json`)),
      );
    }
    expect(await instance.operate('check')).toMatchObject({ code: 0 });
  });
});
