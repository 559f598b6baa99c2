import { v7 as uuid } from 'uuid';
import type { RunIdentity } from '#formats';
import { addAllToOutbox, type Prisma, type Rows, type Tx } from '#platform';
import { matchRevision, type RunCommitted, type RunUpload, TestedCode } from '#protocol';
import { type ProjectScope, type ProvenanceColumns, TREES } from '#sync';
import { listRunRevisions } from '../stored/stored-runs.js';
import { VERIFY_RUN } from '../verify/verify-again.js';

export interface IncomingRun {
  upload: RunUpload;
  header: RunIdentity;
  format: string;
  agent: Rows.Agent;
  treeId: string;
  provenance: ProvenanceColumns & Pick<Rows.RunRevision, 'uploadTokenId' | 'autoJudge'>;
}

type RunName = Pick<Rows.Run, 'id' | 'localId' | 'reusedLocalId'>;

/** What is yet to be written. Most runs are new, and need no query of their own. */
interface Unwritten {
  runs: Prisma.RunCreateManyInput[];
  revisions: (Prisma.RunRevisionCreateManyInput & { id: string })[];
}

/** Adds a revision where the content is new, with its verification job. The caller holds the project's lock. */
export async function saveRuns(
  tx: Tx,
  project: ProjectScope,
  runs: readonly IncomingRun[],
): Promise<RunCommitted[]> {
  const stored = await tx.run.findMany({
    where: { projectId: project.id, localId: { in: runs.map(({ header }) => header.localId) } },
    select: { agentId: true, localId: true },
  });
  const names = new Set(stored.map(({ agentId, localId }) => `${agentId}/${localId}`));
  const unwritten: Unwritten = { runs: [], revisions: [] };
  const committed: RunCommitted[] = [];
  for (const incoming of runs) {
    const name = `${incoming.agent.id}/${incoming.header.localId}`;
    if (names.has(name)) {
      // Its namesake may be of this very commit.
      await write(tx, project, unwritten);
      committed.push(await saveNamesake(tx, unwritten, incoming));
    } else {
      committed.push(addRun(unwritten, incoming, false));
    }
    names.add(name);
  }
  await write(tx, project, unwritten);
  return committed;
}

async function write(tx: Tx, { orgId }: ProjectScope, unwritten: Unwritten): Promise<void> {
  const [runs, revisions] = [unwritten.runs.splice(0), unwritten.revisions.splice(0)];
  if (revisions.length === 0) return;
  if (runs.length > 0) await tx.run.createMany({ data: runs });
  await tx.runRevision.createMany({ data: revisions });
  const ids = revisions.map(({ id }) => id);
  await tx.$executeRaw`
    UPDATE runs r SET latest_id = v.id FROM run_revisions v
    WHERE v.id = ANY (${ids}::uuid[]) AND r.id = v.run_id`;
  await addAllToOutbox(
    tx,
    { orgId, topic: VERIFY_RUN },
    ids.map((revisionId) => ({ revisionId })),
  );
}

/** A run is its agent, its local id and its `created`: ids recur across machines. */
async function saveNamesake(
  tx: Tx,
  unwritten: Unwritten,
  incoming: IncomingRun,
): Promise<RunCommitted> {
  const { agent, header, upload } = incoming;
  const sameId = { agentId: agent.id, localId: header.localId };
  const run =
    (await tx.run.findFirst({ where: { ...sameId, created: header.created ?? '' } })) ??
    (await continueRun(tx, incoming));
  if (!run) {
    await tx.run.updateMany({ where: sameId, data: { reusedLocalId: true } });
    return addRun(unwritten, incoming, true);
  }

  const revisions = await tx.$queryRaw<{ number: number; testMode: boolean; digest: string }[]>`
    SELECT number, test_mode AS "testMode", (SELECT digest FROM ${TREES} t WHERE id = v.tree_id)
    FROM run_revisions v WHERE run_id = ${run.id}::uuid`;
  const match = matchRevision({ digest: upload.tree.digest, base: upload.base }, revisions);
  if (match.state === 'owed') return addRevision(unwritten, incoming, run, revisions);
  return { ...present(run), revision: match.revision.number, outcome: match.state };
}

function addRun(unwritten: Unwritten, incoming: IncomingRun, reusedLocalId: boolean): RunCommitted {
  const { agent, header, upload, provenance } = incoming;
  const run = { id: uuid(), localId: header.localId, reusedLocalId };
  const checkout = TestedCode.safeParse(provenance.git).data;
  const tested = header.tested ?? (upload.tested === undefined ? checkout : upload.tested);
  unwritten.runs.push({
    ...run,
    orgId: agent.orgId,
    projectId: agent.projectId,
    agentId: agent.id,
    created: header.created ?? '',
    startedAt: header.startedAt ?? new Date(),
    isDated: header.startedAt !== null,
    commit: tested?.commit,
    changes: tested?.changes,
    namesCommit: header.tested !== null,
    agentVersion: header.agentVersion,
    byFirstRelease: false,
    shard: header.shard,
    unselected: header.unselected,
  });
  return addRevision(unwritten, incoming, run, []);
}

function addRevision(
  unwritten: Unwritten,
  { agent, header, upload, format, treeId, provenance }: IncomingRun,
  run: RunName,
  earlier: readonly { testMode: boolean }[],
): RunCommitted {
  const number = earlier.length + 1;
  const { planned } = header;
  unwritten.revisions.push({
    ...provenance,
    id: uuid(),
    orgId: agent.orgId,
    runId: run.id,
    number,
    treeId,
    path: upload.path,
    format,
    name: header.name,
    // A header that is broken or edited later does not make a test run count.
    testMode: header.testMode || earlier.some(({ testMode }) => testMode),
    profileId: header.profileId,
    planned,
    unjudged: planned,
    trialsUndecided: planned,
  });
  return { ...present(run), revision: number, outcome: number === 1 ? 'created' : 'revised' };
}

function present(run: RunName): Omit<RunCommitted, 'revision' | 'outcome'> {
  return { id: run.id, local_id: run.localId, reused_local_id: run.reusedLocalId };
}

/**
 * A header that is absent or half written gives no `created`. The run is then the one that the
 * client last synced from the same folder, and it takes its `created` once that is known.
 */
async function continueRun(tx: Tx, incoming: IncomingRun): Promise<Rows.Run | null> {
  const { agent, header, upload } = incoming;
  if (upload.base === null) return null;
  const { localId, created } = header;
  const project = { id: agent.projectId, orgId: agent.orgId };
  const revisions = await listRunRevisions(tx, project, { agentId: agent.id, localIds: [localId] });
  const ids = revisions.filter(({ digest }) => digest === upload.base).map(({ runId }) => runId);
  const run = await tx.run.findFirst({
    where: { id: { in: ids }, created: created === null ? undefined : '' },
  });
  if (run === null || created === null) return run;
  return tx.run.update({
    where: { id: run.id },
    data: { created, startedAt: created, isDated: true },
  });
}
