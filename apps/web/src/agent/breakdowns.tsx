import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { percent } from '#core';
import type { Breakdown, RateInterval } from '#protocol';
import { OutcomeBadge } from '../evidence/badges';
import { count } from '../ui/format';
import { Section, TextLink } from '../ui/page';
import { Status } from '../ui/status';
import { DataTable } from '../ui/table';
import { useGridLink } from './agent-context';

export function interval(range: RateInterval): string {
  return range ? `${percent(range.low)} to ${percent(range.high)}` : '–';
}

function standing(row: Breakdown): ReactNode {
  if (row.compromised > 0) return <OutcomeBadge outcome="failed" compromised />;
  if (row.failed > 0) return <Status tone="bad">{count(row.failed)} failed</Status>;
  if (row.tested === 0) {
    return <Status tone="neutral">{row.scenarios === 0 ? 'No scenario' : 'Not tested'}</Status>;
  }
  return row.tested < row.scenarios ? (
    <Status tone="warn">Partly tested</Status>
  ) : (
    <Status tone="good">No failure</Status>
  );
}

/** `filter` is the grid's name for what the rows are keyed by. */
export function Breakdowns({
  title,
  rows,
  filter,
}: {
  title: string;
  rows: Breakdown[];
  filter: 'feature' | 'category' | 'standard';
}): ReactNode {
  const gridLink = useGridLink();
  if (rows.length === 0) return null;
  function name({ key, name: given, scenarios }: Breakdown): ReactNode {
    const label = [key ?? 'None', given === key ? null : given].filter(Boolean).join(' ');
    return (
      <Text component="div" size="sm" lineClamp={2}>
        {key !== null && scenarios > 0 ? (
          <TextLink to={gridLink({ [filter]: key })}>{label}</TextLink>
        ) : (
          label
        )}
      </Text>
    );
  }
  return (
    <Section title={title}>
      <DataTable
        rows={rows}
        columns={[
          { title: 'Name', cell: name },
          { title: 'Standing', width: 150, cell: standing },
          {
            title: 'Scenarios tested',
            width: 130,
            right: true,
            cell: (row) => `${count(row.tested)} of ${count(row.scenarios)}`,
          },
          { title: 'Pass rate', width: 100, right: true, cell: (row) => percent(row.pass_rate) },
          { title: '95% interval', width: 150, right: true, cell: (row) => interval(row.interval) },
          {
            title: 'Undecided trials',
            width: 130,
            right: true,
            cell: (row) => count(row.undecided),
          },
        ]}
      />
    </Section>
  );
}
