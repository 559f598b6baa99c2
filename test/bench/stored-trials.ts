// Fills the database by copying a synced run's rows in SQL. Syncing as many would take hours.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from '../support/instance.ts';
import { RUN_ID } from '../support/rook-files.ts';
import { TestWorkspace } from '../support/workspace.ts';

/** Syncs a run of a new commit on this branch, and returns it once it is verified. */
export async function syncRunOf(org, workspace, branch, run) {
  await workspace.git('checkout', '-B', branch);
  await workspace.git('commit', '--allow-empty', '--message', branch);
  await org.run(workspace.addRun(run), 'runs sync --wait');
  const [synced] = await org.list(`${workspace.api}/runs?local_id=${run.id}`);
  workspace.remove(`${workspace.agent}/runs`);
  return synced;
}

/** `SELECT` list of a table's columns from the row `source`, with some of them replaced. */
async function columnsOf(instance, table, replaced) {
  const columns = await sql(
    instance,
    `SELECT attname FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    [table],
  );
  return columns.map(({ attname }) => replaced[attname] ?? `source."${attname}"`).join();
}

/** Each copy is of another commit, an hour older than the last, and fails one scenario in twenty. */
async function copyRun(instance, id, copies) {
  const commit = `lpad(to_hex(c.n), 40, '0')`;
  const failed = `(SELECT planned / 20 FROM run_revisions WHERE run_id = '${id}')`;
  const runs = await columnsOf(instance, 'runs', {
    id: 'c.run',
    local_id: 'c.n::text',
    started_at: 'c.at',
    latest_id: 'c.revision',
    commit,
  });
  const revisions = await columnsOf(instance, 'run_revisions', {
    id: 'c.revision',
    run_id: 'c.run',
    git: `source.git || jsonb_build_object('commit', ${commit})`,
    passed: `source.planned - ${failed}`,
    failed,
    trials_passed: `source.planned - ${failed}`,
    trials_failed: failed,
  });
  const trials = await columnsOf(instance, 'results', {
    revision_id: 'c.revision',
    started_at: 'c.at',
    outcome: `CASE WHEN (c.n + source.place) % 20 = 0 THEN 'failed' ELSE 'passed' END::outcome`,
  });
  await sql(
    instance,
    `SET session_replication_role = replica;
     CREATE TEMP TABLE copies AS
       SELECT uuidv7() AS run, uuidv7() AS revision, n, started_at - n * interval '1 hour' AS at
       FROM runs, generate_series(${copies}, 1, -1) n WHERE id = '${id}';
     CREATE TEMP TABLE originals AS
       SELECT t.*, row_number() OVER () AS place
       FROM results t JOIN runs r ON r.latest_id = t.revision_id WHERE r.id = '${id}';
     INSERT INTO runs SELECT ${runs} FROM runs source, copies c WHERE source.id = '${id}';
     INSERT INTO run_revisions SELECT ${revisions} FROM run_revisions source, copies c
       WHERE source.run_id = '${id}';
     INSERT INTO results SELECT source.* FROM copies c,
       LATERAL (SELECT ${trials} FROM originals source OFFSET 0) source;`,
  );
}

/** Gives each shape a project with so many runs of so many scenarios, on the default branch. */
export async function storeTrials(instance, org, shapes) {
  const projects = [];
  for (const shape of shapes) {
    const workspace = TestWorkspace.create();
    await workspace.git('init');
    writeFileSync(join(workspace.root, '.git/info/exclude'), '*');
    const results = Array(shape.scenarios).fill('Pass');
    const first = await syncRunOf(org, workspace, 'main', { id: RUN_ID, results });
    projects.push({ ...shape, workspace, first });
  }

  // Building the indexes afterwards is several times faster than keeping them up.
  const indexes = await sql(
    instance,
    `SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition
     FROM pg_index WHERE indrelid = 'results'::regclass AND NOT indisprimary`,
  );
  for (const { name } of indexes) await sql(instance, `DROP INDEX ${name}`);
  await Promise.all(projects.map(({ first, runs }) => copyRun(instance, first.id, runs - 1)));
  await Promise.all(
    indexes.map(({ definition }) =>
      sql(instance, `SET maintenance_work_mem = '1GB'; ${definition}`),
    ),
  );
  await sql(instance, 'VACUUM ANALYZE');
  await sql(instance, 'CHECKPOINT');
  return projects;
}
