import './table.css';
import { Button, Card, Group, VisuallyHidden } from '@mantine/core';
import { type ReactNode, use, useState } from 'react';
import { count } from './format';
import { SectionTitle } from './page';
import { Note } from './text';

const ROWS_AT_ONCE = 50;
/** With less room than this a table scrolls, rather than break its words apart. */
const COLUMN_WIDTH = 145;
const TABLE_WIDTH = 1040;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** For numbers and buttons. */
  right?: boolean;
  /** For a row's actions. The title is for screen readers only, and the column stays in view. */
  untitled?: boolean;
  width?: number | string;
}

/** The column for a row's buttons: `{ ...ACTIONS, cell }`. */
export const ACTIONS = { title: 'Actions', untitled: true, right: true };

export interface DataTableProps<Row> {
  /** For screen readers. Default: the title of the section that it is in. */
  label?: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  /** Needed when a cell has state, such as a dialog. Default: the row's `id`, else its place. */
  rowKey?: (row: Row) => string;
  empty?: ReactNode;
  /** How many to draw at first, where more would bury what follows. */
  first?: number;
}

function idOf(row: unknown): string | undefined {
  return row instanceof Object && 'id' in row && typeof row.id === 'string' ? row.id : undefined;
}

/** Rows that are at hand. Many are drawn some at a time, in plain elements, which draw fastest. */
export function DataTable<Row>({
  label,
  rows,
  columns,
  rowKey,
  empty,
  first = ROWS_AT_ONCE,
}: DataTableProps<Row>): ReactNode {
  const [shown, setShown] = useState(first);
  const section = use(SectionTitle);
  if (rows.length === 0) return empty;
  return (
    <Card padding={0}>
      <div className="table-scroll" tabIndex={0}>
        <table
          className="rows"
          aria-label={label ?? section}
          style={{ minWidth: Math.min(columns.length * COLUMN_WIDTH, TABLE_WIDTH) }}
        >
          <thead>
            <tr>
              {columns.map(({ title, right, width, untitled }) => (
                <th key={title} data-right={right} data-actions={untitled} style={{ width }}>
                  {untitled ? <VisuallyHidden>{title}</VisuallyHidden> : title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((row, index) => (
              <tr key={(rowKey ?? idOf)(row) ?? index}>
                {columns.map(({ title, right, untitled, cell }) => (
                  <td key={title} data-right={right} data-actions={untitled}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > shown && (
        <Group justify="center" p="xs">
          <Note>
            {count(shown)} of {count(rows.length)}
          </Note>
          <Button size="xs" variant="default" onClick={() => setShown(shown + ROWS_AT_ONCE)}>
            Show more
          </Button>
        </Group>
      )}
    </Card>
  );
}
