import type { ReactNode } from 'react';
import { toJson } from '../../ui/format';
import { Status } from '../../ui/status';
import { DataTable } from '../../ui/table';
import { Evidence, Note } from '../../ui/text';

export interface RecordPair {
  before: object | null;
  after: object | null;
}

/** Records that differ between two states, side by side. */
export function RecordChanges({
  label,
  sides,
  changes,
}: {
  label: string;
  sides: [string, string];
  changes: RecordPair[];
}): ReactNode {
  return (
    <DataTable
      label={label}
      rows={changes}
      columns={[
        { title: 'Change', cell: (pair) => <Status tone="info">{kindOf(pair)}</Status> },
        { title: sides[0], width: '45%', cell: ({ before }) => <Fields record={before} /> },
        { title: sides[1], width: '45%', cell: ({ after }) => <Fields record={after} /> },
      ]}
    />
  );
}

function kindOf({ before, after }: RecordPair): string {
  if (!before) return 'Added';
  return after ? 'Changed' : 'Removed';
}

function Fields({ record }: { record: object | null }): ReactNode {
  if (!record) {
    return <Note span>Absent</Note>;
  }
  const fields = Object.entries(record).map(([name, value]) => `${name}: ${toJson(value)}`);
  return <Evidence code text={fields.join(', ')} />;
}
