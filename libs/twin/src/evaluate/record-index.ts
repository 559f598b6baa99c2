// A world may have hundreds of checks on one large collection. With an index, each looks only at
// the records that could match. The index never decides: the filter still tests what it finds.
import { Verbatim } from '#protocol';
import { type Fields, isFields, own } from '../formats/json.js';
import { isNumber, unquote } from '../formats/values.js';
import { fieldOf, type MatcherFor } from './where.js';

/** Indexing a field takes a pass over the records, so a filter gets only so many. */
const FIELDS_TRIED = 3;
const CONTAINER = Symbol('a list or an object');

/** The values of one field, by the position of their record. */
export class Column {
  readonly values = new Map<number, unknown>();
  /** What the values other than null are, in the order in which they first appear. */
  readonly kinds = new Set<string>();
  private readonly rowsByKey = new Map<unknown, number[]>();
  private readonly parts = new Map<string, Column>();

  add(row: number, value: unknown): void {
    if (value === undefined) return;
    this.values.set(row, value);
    if (value !== null) this.kinds.add(kindOf(value));
    const key = roughKeyOf(value);
    const rows = this.rowsByKey.get(key);
    if (rows) rows.push(row);
    else this.rowsByKey.set(key, [row]);
  }

  /** The values of a field within those that are objects. */
  part(key: string): Column {
    return remember(this.parts, key, () => {
      const column = new Column();
      for (const [row, value] of this.values) if (isFields(value)) column.add(row, own(value, key));
      return column;
    });
  }

  /** In order, the rows whose value is equal to `wanted` or alike, and maybe others. */
  rowsNear(wanted: unknown): readonly number[] {
    const [first] = Object.entries(isFields(wanted) ? wanted : {});
    if (first) return this.part(first[0]).rowsNear(first[1]);
    return this.rowsByKey.get(roughKeyOf(wanted)) ?? [];
  }
}

export class RecordIndex {
  private readonly columns = new Map<string, Column>();

  constructor(readonly records: readonly Fields[]) {}

  column(name: string): Column {
    return remember(this.columns, name, () => {
      const column = new Column();
      this.records.forEach((record, row) => column.add(row, fieldOf(record, name)));
      return column;
    });
  }

  /** In order, the rows of the records that match. */
  select(where: Fields | undefined, matcherFor: MatcherFor): number[] {
    const matches = matcherFor(where);
    return this.rowsNear(where ?? {}).filter((row) => matches(this.records[row] ?? {}));
  }

  private rowsNear(where: Fields): readonly number[] {
    const [fewest] = Object.entries(where)
      // A missing field can count as null, and no column has the records that lack it.
      .filter(([, wanted]) => unquote(wanted) !== null)
      .slice(0, FIELDS_TRIED)
      .map(([name, wanted]) => this.column(name).rowsNear(wanted))
      .sort((a, b) => a.length - b.length);
    return fewest ?? [...this.records.keys()];
  }
}

export function kindOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isFields(value)) return 'an object';
  if (isNumber(value)) return 'a number';
  return typeof value === 'boolean' ? 'true or false' : 'text';
}

export function remember<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Values that are equal or alike have one key. So do some that are neither, such as long ids. */
function roughKeyOf(value: unknown): unknown {
  const spelt = typeof value === 'string' ? unquote(value.normalize()) : value;
  if (spelt instanceof Verbatim) return spelt.value;
  return typeof spelt === 'object' && spelt !== null ? CONTAINER : spelt;
}
