import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import { migrate } from '../../libs/platform/src/database/migrate.ts';
import { superuserUrl, withConnection } from './instance.ts';
import { createDatabase } from './side-instance.ts';

/** Fills the required columns that a row leaves out with a value of their type. */
async function insert(client, table, row) {
  const { rows: required } = await client.query(
    `SELECT column_name, udt_name FROM information_schema.columns
     WHERE table_name = $1 AND is_nullable = 'NO' AND column_default IS NULL`,
    [table],
  );
  const blanks = { uuid: randomUUID(), timestamptz: '2026-03-01T10:00:00Z' };
  const filled = {
    ...Object.fromEntries(required.map((one) => [one.column_name, blanks[one.udt_name] ?? '0'])),
    ...row,
  };
  const places = Object.keys(filled).map((_, index) => `$${index + 1}`);
  await client.query(
    `INSERT INTO ${table} (${Object.keys(filled)}) VALUES (${places})`,
    Object.values(filled),
  );
}

/** Lets `store` insert rows into the first release's tables, migrates them, and answers `query`. */
export async function upgradeFromRelease(store, query, { through } = {}) {
  const host = inject('instance');
  const { ownerUrl } = await createDatabase(host, { through: '20261225080000_lifecycle' });
  const url = Object.assign(new URL(superuserUrl(host)), { pathname: new URL(ownerUrl).pathname });
  return withConnection(url.href, async (client) => {
    // The rows need no org, project or tree around them.
    await client.query('SET session_replication_role = replica');
    await store((table, row) => insert(client, table, row));
    await migrate(ownerUrl, { through });
    return (await client.query(query)).rows;
  });
}
