import pg from 'pg';
import { z } from 'zod';
import { AppError } from '#protocol';
import { errorCodeOf } from '#protocol/node';

/** Prisma's and the socket's, for a database that is away, busy or asking for a retry. */
const CODES: readonly unknown[] = [
  'P1001',
  'P1002',
  'P1008',
  'P1017',
  'P2024',
  'P2028',
  'P2034',
  'P2037',
  'ECONNREFUSED',
  'ECONNRESET',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENOTFOUND',
  'EAI_AGAIN',
];
const ADAPTER_KINDS: readonly unknown[] = [
  'DatabaseNotReachable',
  'ConnectionClosed',
  'SocketTimeout',
];
/** A lost connection, a deadlock, too few resources, or a server that is stopping or starting. */
const SQL_STATES = /^(08|40|53|57P)/;
/** The driver gives these no code. */
const DRIVER_MESSAGES =
  /^(Connection terminated|Query read timeout|Client has encountered a connection error|timeout exceeded when trying to connect)/;
/** S3's, for an object that is gone or cut short. Waiting does not bring it back. */
const LOST_OBJECT = ['NoSuchKey', 'InvalidRange'];

const AdapterError = z.object({
  cause: z.object({ kind: z.string(), originalCode: z.string().default('') }),
});
const WrappedAdapterError = z
  .object({ meta: z.object({ driverAdapterError: AdapterError }) })
  .transform(({ meta }) => meta.driverAdapterError);
const AnyAdapterError = z.union([AdapterError, WrappedAdapterError]);

/** Whether the same work may succeed in a moment. One outage has many shapes, by where it struck. */
export function isDatabaseOutage(thrown: unknown): boolean {
  if (thrown instanceof pg.DatabaseError) return SQL_STATES.test(thrown.code ?? '');
  const cause = AnyAdapterError.safeParse(thrown).data?.cause;
  if (cause && (ADAPTER_KINDS.includes(cause.kind) || SQL_STATES.test(cause.originalCode))) {
    return true;
  }
  return (
    CODES.includes(errorCodeOf(thrown)) ||
    (thrown instanceof Error && DRIVER_MESSAGES.test(thrown.message))
  );
}

/** The same, of the database or the object store. */
export function isOutage(thrown: unknown): boolean {
  if (!(thrown instanceof AppError)) return isDatabaseOutage(thrown);
  const isLost = thrown.cause instanceof Error && LOST_OBJECT.includes(thrown.cause.name);
  return thrown.code === 'unavailable' && !isLost;
}
