import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, vi } from 'vitest';
import { batches, MAX_RUNS_PER_COMMIT } from '#protocol';
import { treeOf } from '../../support/protocol-client.ts';
import { rawFrame, rawPack, rawRecord } from '../../support/raw-pack.ts';
import { RUN_ID, runFiles } from '../../support/rook-files.ts';
import { TestWorkspace } from '../../support/workspace.ts';

export const regex = (pattern) => ({
  acceptance_criteria: [{ statement: `It says ${pattern}.`, check: 'regex', params: { pattern } }],
});

export const forModel = (statement) => ({
  acceptance_criteria: [{ statement, check: 'llm_judge' }],
});

/** A run with one scenario for each snapshot, all uploaded with the same verdict or with none. */
export function addRun(workspace, snapshots, { id = RUN_ID, uploaded = 'Pass', header } = {}) {
  const results = snapshots.map((snapshot) => ({ snapshot, criteria: [uploaded ?? 'Pass'] }));
  const files = Object.entries(runFiles({ id, results, header })).filter(
    ([path]) => uploaded !== null || !/(verdict|report)\.yaml$/.test(path),
  );
  return workspace.writeAll(`${workspace.agent}/runs/${id}`, Object.fromEntries(files));
}

export function workspaceWith(snapshots, options) {
  return addRun(TestWorkspace.create(), snapshots, options);
}

function treeAt(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return treeOf(
    Object.fromEntries(files.map((file) => [relative(folder, file), readFileSync(file)])),
  );
}

/** Syncs over HTTP, and waits for nothing. */
export async function sendRuns(org, workspace, { as = org, ...fields } = {}) {
  const { api, agent, project } = workspace;
  await org.post('/v1/projects', { local_id: project });
  const paths = readdirSync(workspace.path(`${agent}/runs`)).map((id) => `${agent}/runs/${id}`);
  for (const batch of batches(paths, { maxItems: MAX_RUNS_PER_COMMIT })) {
    const trees = batch.map((path) => treeAt(workspace.path(path)));
    const blobs = trees.flatMap((tree) => [...tree.manifestBlobs, ...tree.fileBlobs]);
    const stored = await org.request('POST', `${api}/sync/packs`, {
      body: rawPack(blobs.map((blob) => rawFrame(rawRecord(blob)))),
      headers: { 'content-type': 'application/vnd.rookery.pack' },
    });
    if (stored.status >= 300) throw new Error(`The pack was refused: ${stored.bytes}`);
    const runs = batch.map((path, index) => ({ path, tree: trees[index].ref }));
    await as.post(`${api}/sync/runs`, { runs, ...fields });
  }
}

/** Gives the project's runs, newest first, once they are verified. */
export async function syncRuns(org, workspace, options) {
  const { api } = workspace;
  await sendRuns(org, workspace, options);
  const isVerified = async () =>
    (await org.list(`${api}/runs?verification=pending&limit=1`)).length === 0;
  await vi.waitUntil(isVerified, { timeout: 60_000, interval: 100 });
  return org.list(`${api}/runs?limit=1000`);
}

export const startJob = (org, run, body = {}) => org.post(`/v1/runs/${run.id}/judge-jobs`, body);

export async function endOf(org, { id }) {
  const read = () => org.get(`/v1/judge-jobs/${id}`);
  await expect.poll(async () => (await read()).status).not.toBe('running');
  return read();
}

export const judgeRun = async (org, run, body) => endOf(org, await startJob(org, run, body));

export const judgementsOf = async (org, run) =>
  (await org.list(`/v1/runs/${run.id}/judgements?limit=1000`)).sort((a, b) =>
    a.scenario_id.localeCompare(b.scenario_id),
  );
