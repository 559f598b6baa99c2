import { Card, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ReceiptCheck, ReceiptComparison, ReceiptDifferences } from '#protocol';
import type { TwinEvent } from '#twin';
import { plural, words } from '../../ui/format';
import { Facts, Section } from '../../ui/page';
import { Notice } from '../../ui/status';
import { DataTable } from '../../ui/table';
import { Evidence } from '../../ui/text';
import { CheckName, describeCounts } from './checks';
import { RecordChanges } from './records';
import { Timeline } from './timeline';
import { Reasons } from './verdict';
import { Digest, Mark } from '../labels';

const SIDES = ['before', 'after'] as const;

export function Attribution({ attributable, confounders }: ReceiptComparison): ReactNode {
  return attributable ? (
    <Notice tone="good" title="The fix is attributable">
      A defect became a pass, and only the source changed.
    </Notice>
  ) : (
    <Notice tone="warn" title="This pair does not show a fix">
      <Reasons reasons={confounders} />
    </Notice>
  );
}

export function Differences({
  differences,
  timelines,
}: {
  differences: ReceiptDifferences;
  /** Each side's events, or what to show in their place. */
  timelines: Record<'before' | 'after', TwinEvent[] | { instead: ReactNode }>;
}): ReactNode {
  const seq = differences.first_differing_event?.seq;
  const notes = seq ? [{ events: [seq], tone: 'info' as const, text: 'First difference' }] : [];
  return (
    <>
      <Setup {...differences} />
      <CheckPairs title="Checks" checks={differences.checks} />
      <Section
        title="Timelines"
        about={seq ? `They first differ at event ${seq}.` : 'They agree, timing aside.'}
      >
        <div className="columns">
          {SIDES.map((side) => {
            const events = timelines[side];
            return (
              <Stack key={side} gap={4}>
                <Title order={3}>{words(side)}</Title>
                {Array.isArray(events) ? (
                  <Timeline label={`Events ${side}`} events={events} focus={seq} notes={notes} />
                ) : (
                  events.instead
                )}
              </Stack>
            );
          })}
        </div>
      </Section>
      <Section title="Final state" about="Up to 20 differing records of each collection.">
        {differences.collections.map(({ service, path, count, records }, index) => (
          <Stack key={index} gap={6}>
            <div className="evidence">
              <b>{`${service} ${path}`}</b>: {plural(count.before, 'record')} before, {count.after}{' '}
              after{records.length === 0 && ', the same'}
            </div>
            <RecordChanges
              label={`${service} ${path}`}
              sides={['Before', 'After']}
              changes={records}
            />
          </Stack>
        ))}
      </Section>
    </>
  );
}

function Setup({ source, fault }: ReceiptDifferences): ReactNode {
  const [before, after] = SIDES.map((side) => (fault[side] ? JSON.stringify(fault[side]) : 'None'));
  const files = source.files.map(({ path, change }) => `${path} ${change}`).join('\n');
  return (
    <Section title="Source and fault">
      <Card>
        <Facts
          facts={{
            Source: (
              <>
                <Digest of={source.before} /> to <Digest of={source.after} />
              </>
            ),
            Files: <Evidence text={files || 'None changed'} />,
            ...(before === after
              ? { 'Fault in both': before }
              : { 'Fault before': before, 'Fault after': after }),
          }}
        />
      </Card>
    </Section>
  );
}

function Observed({ check }: { check: ReceiptCheck | null }): ReactNode {
  if (!check) return 'Not checked';
  return (
    <>
      <Mark is={check.status} /> {describeCounts(check.observed)}
      {check.status !== 'passed' && ` (expected ${describeCounts(check.expected)})`}
    </>
  );
}

export function CheckPairs({
  title,
  checks,
}: {
  title: string;
  checks: ReceiptDifferences['checks'];
}): ReactNode {
  return (
    <Section title={title}>
      <DataTable
        rows={checks}
        columns={[
          {
            title: 'Check',
            cell: ({ before, after }) => {
              const check = after ?? before;
              return check && <CheckName brief check={check} />;
            },
          },
          { title: 'Before', cell: ({ before }) => <Observed check={before} /> },
          { title: 'After', cell: ({ after }) => <Observed check={after} /> },
        ]}
      />
    </Section>
  );
}
