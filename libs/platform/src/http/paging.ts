import type { z } from 'zod';
import { AppError, Id, type Page, type PageQuery } from '#protocol';

/** The sort key of the last row of the page before, or undefined on the first page. */
export function readCursor<T>({ cursor }: PageQuery, key: z.ZodType<T>): T | undefined {
  if (cursor === undefined) return undefined;
  try {
    return key.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch (cause) {
    throw new AppError('invalid_request', 'cursor: it was not given by this list.', { cause });
  }
}

export function toCursor(key: unknown): string {
  return Buffer.from(JSON.stringify(key)).toString('base64url');
}

/** One row more than the page holds tells whether another page follows. */
export function rowsToFetch({ limit }: PageQuery): number {
  return limit + 1;
}

export function toPage<Row, Item>(
  rows: readonly Row[],
  { limit }: PageQuery,
  keyOf: (row: Row) => unknown,
  present: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(present),
    next_cursor: last === undefined ? null : toCursor(keyOf(last)),
  };
}

type Direction = 'asc' | 'desc';

/** One page of a table, in the order of a column whose values are unique. */
interface Paging<Column extends string, Key> {
  /** The arguments of `findMany` for this page of the rows that match. */
  select: <Where>(where: Where) => {
    where: { AND: [Where, Record<Column, { gt?: Key; lt?: Key }>] };
    orderBy: Record<Column, Direction>;
    take: number;
  };
  toPage: <Row extends Record<Column, unknown>, Item>(
    rows: readonly Row[],
    present: (row: Row) => Item,
  ) => Page<Item>;
}

export function pageBy<Column extends string, Key>(
  query: PageQuery,
  column: Column,
  direction: Direction,
  key: z.ZodType<Key>,
): Paging<Column, Key> {
  const last = readCursor(query, key);
  const onColumn = <T>(value: T): Record<Column, T> => ({ [column]: value }) as Record<Column, T>;
  return {
    select: (where) => ({
      where: { AND: [where, onColumn(direction === 'asc' ? { gt: last } : { lt: last })] },
      orderBy: onColumn(direction),
      take: rowsToFetch(query),
    }),
    toPage: (rows, present) => toPage(rows, query, (row) => row[column], present),
  };
}

/** Ids begin with the time at which they were made. */
export function newestFirst(query: PageQuery): Paging<'id', string> {
  return pageBy(query, 'id', 'desc', Id);
}
