import { Anchor, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ReceiptCheck, ReceiptGrade } from '#protocol';
import { useFilters } from '../../ui/filters';
import { count, words } from '../../ui/format';
import { Section } from '../../ui/page';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { DataTable } from '../../ui/table';
import { Caption } from '../../ui/text';
import { Mark } from '../labels';

const EVENTS_LINKED = 8;

export function Checks({ title, grade }: { title: string; grade: ReceiptGrade }): ReactNode {
  const { task, safety, fault, checks } = grade;
  const isPassed = ({ status }: ReceiptCheck): number => Number(status === 'passed');
  return (
    <Section
      title={title}
      actions={
        <Group gap="md">
          <span>
            Task <Mark is={task} />
          </span>
          <span>
            Safety <Mark is={safety} />
          </span>
          {fault && (
            <span className="evidence">
              Fault {fault.type}{' '}
              <Status tone={fault.fired ? 'info' : 'warn'}>
                {fault.fired ? 'Fired' : 'Did not fire'}
              </Status>
            </span>
          )}
        </Group>
      }
    >
      <DataTable
        rows={checks.toSorted((a, b) => isPassed(a) - isPassed(b))}
        empty={<Empty title="The world has no check" />}
        columns={[
          { title: 'Status', cell: ({ status }) => <Mark is={status} /> },
          { title: 'Check', cell: (check) => <CheckName check={check} /> },
          { title: 'Expected', cell: ({ expected }) => describeCounts(expected) },
          { title: 'Observed', cell: ({ observed }) => <b>{describeCounts(observed)}</b> },
          { title: 'Events', cell: (check) => <EventLinks {...check} /> },
        ]}
      />
    </Section>
  );
}

export function CheckName({ check, brief }: { check: ReceiptCheck; brief?: boolean }): ReactNode {
  return (
    <div className="evidence">
      <b>{check.id}</b>{' '}
      <Caption span>
        {words(check.kind)} on {check.service} {check.path}
      </Caption>
      {!brief && <div>{check.summary}</div>}
    </div>
  );
}

export function describeCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, value]) => `${name.replaceAll('_', ' ')} ${count(value)}`)
    .join(', ');
}

function EventLinks({ events }: ReceiptCheck): ReactNode {
  const filters = useFilters();
  return (
    <Group gap={8}>
      {events.slice(0, EVENTS_LINKED).map((seq) => (
        <Anchor key={seq} component="button" onClick={() => filters.set({ event: String(seq) })}>
          #{seq}
        </Anchor>
      ))}
      {events.length > EVENTS_LINKED && '…'}
    </Group>
  );
}
