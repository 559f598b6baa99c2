import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { PrismaPg } from '@prisma/adapter-pg';
import { Config } from '../config/config.js';
import { Logger } from '../logging/logger.js';
import { Prisma, PrismaClient } from './generated/client.js';
import { QuickPool } from './quick-pool.js';

/** Owns no table and bypasses no policy. Each transaction takes it, whoever logged in. */
export const APP_ROLE = 'rookery_app';

const POOL_SIZE = 16;
const CONNECT_TIMEOUT_MS = 10_000;
const TRANSACTION_TIMEOUT_MS = 120_000;

export type Tx = Prisma.TransactionClient;

/** The only way to the tables: a transaction in which row-level security applies. */
@Injectable()
export class Database implements OnApplicationShutdown {
  private readonly prisma: PrismaClient;
  private readonly quick: QuickPool;

  constructor(config: Config, logger: Logger) {
    const onError = (err: Error): void => logger.pino.warn({ err }, 'database connection lost');
    const connection = {
      connectionString: config.databaseUrl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    };
    this.quick = new QuickPool(connection, onError);
    const adapter = new PrismaPg(
      { ...connection, max: POOL_SIZE },
      { onPoolError: onError, onConnectionError: onError },
    );
    // The minimal format keeps a query's arguments out of error messages.
    this.prisma = new PrismaClient({ adapter, errorFormat: 'minimal' });
  }

  inTenant<T>(
    orgId: string,
    work: (tx: Tx) => Promise<T>,
    timeout = TRANSACTION_TIMEOUT_MS,
  ): Promise<T> {
    return this.prisma.$transaction(
      async (tx) => {
        // Postgres keeps the limit too, or a process that froze would hold its locks for ever.
        await tx.$executeRaw`
          ${enterTenant(orgId)}, set_config('idle_in_transaction_session_timeout', ${String(timeout)}, true)`;
        return work(tx);
      },
      { timeout, maxWait: CONNECT_TIMEOUT_MS },
    );
  }

  /** No tenant's rows are visible here, except through the migrations' named functions. */
  beforeTenant<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.inTenant('', work);
  }

  /** One statement as a transaction of its own, in one round trip. For frequent reads by an index. */
  query<Row extends object>(orgId: string, statement: Prisma.Sql): Promise<Row[]> {
    // Its plan is kept, and one that scans a small table would outlive the table's being small.
    const first = Prisma.sql`${enterTenant(orgId)}, set_config('enable_seqscan', 'off', true)`;
    return this.quick.run(first, statement);
  }

  queryBeforeTenant<Row extends object>(statement: Prisma.Sql): Promise<Row[]> {
    return this.query('', statement);
  }

  async ping(): Promise<void> {
    await this.beforeTenant((tx) => tx.outboxJob.count());
    await this.queryBeforeTenant(Prisma.sql`SELECT`);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.prisma.$disconnect(), this.quick.end()]);
  }
}

function enterTenant(orgId: string): Prisma.Sql {
  return Prisma.sql`
    SELECT set_config('role', ${APP_ROLE}, true), set_config('app.org', ${orgId}, true),
           set_config('timezone', 'UTC', true)`;
}

/** Holds a named lock until the transaction ends. */
export async function lock(tx: Tx, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${name}, 0))`;
}

/** The same for several names, one after another. */
export async function lockAll(tx: Tx, names: readonly string[]): Promise<void> {
  await tx.$executeRaw`
    SELECT pg_advisory_xact_lock(hashtextextended(name, 0)) FROM unnest(${names}::text[]) name`;
}
