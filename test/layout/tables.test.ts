import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findForeignQueries } from './foreign-queries.js';
import { readModels } from './table-owners.js';

const ROOT = join(import.meta.dirname, '../..');
const MODELS = readModels(join(ROOT, 'prisma/schema'));

/** Backup and restore copy every table. */
const COPIES_ALL_TABLES = 'libs/lifecycle/src/backup/';

it("lets no feature or app query another feature's table", () => {
  const files = globSync(['libs/*/src/**/*.ts', 'apps/{api,worker,server}/src/**/*.ts'], {
    cwd: ROOT,
  }).filter((path) => !/\/generated\/|\.test\.ts$/.test(path));
  const found = files
    .filter((path) => !path.startsWith(COPIES_ALL_TABLES))
    .flatMap((path) =>
      findForeignQueries(readFileSync(join(ROOT, path), 'utf8'), path.split('/')[1], MODELS).map(
        ({ line, kind, table }) => `${path}:${line} reaches ${table} (${kind})`,
      ),
    );
  expect(files).toContain('libs/runs/src/index.ts');
  expect(found, "Use what the table's owner exports: see docs/developing/architecture.md").toEqual(
    [],
  );
});

it("takes each table's owner from the name of its schema file", () => {
  const owners = Object.fromEntries(MODELS.map(({ table, owner }) => [table, owner]));
  expect(owners).toMatchObject({ results: 'runs', invitations: 'identity', outbox: 'platform' });
});

describe('in a file of runs', () => {
  const check = (source) =>
    findForeignQueries(source, 'runs', MODELS).map(({ kind, table }) => `${kind} ${table}`);

  it.each([
    ['tx.agent.findMany()', 'call agents'],
    ['client.treeFile.deleteMany({})', 'call tree_files'],
    ['const table = tx.receipt', 'call receipts'],
    ['tx.run.findMany({ include: { agent: true } })', 'relation agents'],
    ['tx.run.findMany({ select: { revisions: { select: { tree: true } } } })', 'relation trees'],
    ['tx.run.count({ where: { latest: { tree } } })', 'relation trees'],
    ['tx.run.create({ data: { agent: { connect } } })', 'relation agents'],
    ['const where = { agent: { localId } }', 'relation agents'],
    ['const WITH_TREE = { include: { tree: true } } as const', 'relation trees'],
    ['const named = (): Prisma.RunWhereInput => ({ agent: { localId } })', 'relation agents'],
    ['function find(which: Prisma.ReceiptWhereInput) {}', 'filter receipts'],
    ['tx.$queryRaw<Row[]>`SELECT FROM runs r JOIN agents a ON a.id = ${id}`', 'sql agents'],
    ['tx.$executeRaw`delete from "trees"`', 'sql trees'],
    ['Prisma.sql`SELECT FROM runs r, public.reviews`', 'sql reviews'],
    ["bulkInsert(tx, 'tree_files', rows)", 'sql tree_files'],
    ["const text = 'UPDATE packs SET stale = true'", 'sql packs'],
  ])('refuses %s', (source, found) => {
    expect(check(source)).toEqual([found]);
  });

  it.each([
    'tx.run.findMany({ where: { agentId }, include: { latest: true } })',
    "sql`SELECT count(*) AS agents, u.trees, 'packs' FROM results JOIN ${AGENTS} a`",
    'const name = { agent: row.agent, tree: digest }',
    'throw new Error(`It has no agents, and no receipts.`)',
  ])('allows %s', (source) => {
    expect(check(source)).toEqual([]);
  });
});
