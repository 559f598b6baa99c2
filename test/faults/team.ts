// One project's traffic: it syncs, judges, deletes, collects and reads without a pause.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { scenario } from '../support/rook-files.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { addRun, forModel } from '../system/judging/fixtures.ts';

export const SCENARIOS = 3;
const FILES = SCENARIOS * 4 + 3;
const TRACE = 'hook-state/trace.bin';
const CHUNK_BYTES = 512 * 1024;
const ROUNDS_PER_VERSION = 4;
const ROUNDS_PER_PROJECT = 24;

export class Team {
  workspace = TestWorkspace.create();
  /** The local ids of the acknowledged runs that are not deleted. */
  kept = [];
  /** The first chunk of the next kept run's trace, which until then only a deleted run has. */
  #inherited = randomBytes(CHUNK_BYTES);

  constructor(client) {
    this.client = client;
  }

  /** Gives what is still to follow the last syncs. */
  async work(isUnderFire) {
    const goesOn = () => isUnderFire() && this.kept.length < ROUNDS_PER_PROJECT;
    await this.#syncDefinitions();
    const followUps = [];
    const rounds = async () => {
      while (goesOn()) {
        const [kept, doomed] = await this.#syncTwoRuns();
        const followUp = Promise.all([this.#judge(kept), this.#deleteAndCollect(doomed)]);
        // Its failure is reported below.
        followUp.catch(() => {});
        followUps.push(followUp);
        if (this.kept.length % ROUNDS_PER_VERSION === 0) await this.#syncDefinitions();
      }
    };
    await Promise.all([rounds(), this.#watch(goesOn)]);
    return followUps;
  }

  async assertNothingLost() {
    const { client, workspace, kept } = this;
    const each = (fields) => kept.map(() => fields);
    expect(await client.list(`${workspace.api}/runs`)).toMatchObject(
      each({ verification: 'verified', revision: 1 }),
    );
    expect(await client.list(`${workspace.api}/judge-jobs`)).toMatchObject(
      each({ status: 'done', credits: SCENARIOS * 0.5 }),
    );

    const pulled = new TestWorkspace({ project: workspace.project });
    await client.command(pulled, `pull --project ${workspace.project} --runs .`);
    expect(pulled.digests()).toEqual(workspace.digests());
  }

  async #syncDefinitions() {
    const { workspace, client, kept } = this;
    const changed = scenario('SC-002', { title: `After ${kept.length} runs` });
    workspace.write(`${workspace.agent}/scenarios/SC-002.yaml`, changed);
    const { agents } = await client.command(workspace, 'sync');
    expect(agents).toMatchObject([{ version: kept.length / ROUNDS_PER_VERSION + 1 }]);
  }

  /**
   * They travel in one pack, which a collection must write again once the second is deleted. The
   * next sync counts on a chunk of the second, just as that becomes garbage.
   */
  async #syncTwoRuns() {
    const { workspace, client } = this;
    const [kept, doomed] = ['kept', 'doomed'].map((fate) => `${fate}-${this.kept.length}`);
    this.#addRun(kept);
    this.#inherited = randomBytes(CHUNK_BYTES);
    this.#addRun(doomed);
    await client.command(workspace, 'runs sync');
    this.kept.push(kept);
    workspace.remove(`${workspace.agent}/runs/${doomed}`);
    return [kept, doomed];
  }

  #addRun(id) {
    const snapshots = Array.from({ length: SCENARIOS }, (_, n) => forModel(`${id} does ${n}.`));
    addRun(this.workspace, snapshots, { id });
    this.workspace.write(this.#traceOf(id), Buffer.concat([this.#inherited, randomBytes(1000)]));
  }

  #traceOf(id) {
    return `${this.workspace.agent}/runs/${id}/${TRACE}`;
  }

  async #find(localId) {
    const { items } = await this.client.get(`${this.workspace.api}/runs?local_id=${localId}`);
    expect(items, `the acknowledged ${localId}`).toHaveLength(1);
    return items[0];
  }

  async #judge(localId) {
    let run;
    while ((run = await this.#find(localId)).verification === 'pending') await sleep(1000);
    await this.client.send('POST', `/v1/runs/${run.id}/judge-jobs`, {
      body: {},
      headers: { 'idempotency-key': run.id },
    });
  }

  async #deleteAndCollect(localId) {
    const { id } = await this.#find(localId);
    // An attempt whose answer was lost may have deleted it.
    await this.client.send('DELETE', `/v1/runs/${id}?confirm=${localId}&force=true`, {
      allowed: 404,
    });
    await this.client.send('POST', `${this.workspace.api}/collections`, { body: { now: true } });
  }

  /** The run that is being sent, as soon as it is listed; and the last, whose pack is moving. */
  async #watch(goesOn) {
    for (; goesOn(); await sleep(300)) {
      const next = this.kept.length;
      for (const id of [`kept-${next}`, `kept-${next - 1}`]) {
        const { items } = await this.client.get(`${this.workspace.api}/runs?local_id=${id}`);
        for (const run of items) await this.#assertWhole(run);
      }
    }
  }

  async #assertWhole({ id, local_id: localId, tree, verification }) {
    const { workspace, client } = this;
    expect((await client.get(`/v1/runs/${id}/files`)).items).toHaveLength(FILES);
    const { items } = await client.get(`/v1/runs/${id}/results`);
    expect(verification === 'pending' ? [0, SCENARIOS] : [SCENARIOS]).toContain(items.length);
    const { bytes } = await client.send(
      'GET',
      `${workspace.api}/trees/${tree}/content?path=${TRACE}`,
    );
    expect(bytes.equals(readFileSync(workspace.path(this.#traceOf(localId))))).toBe(true);
  }
}
