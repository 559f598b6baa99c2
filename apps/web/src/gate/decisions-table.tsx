import type { ReactNode } from 'react';
import { percent } from '#core';
import type { GateSubject, GateVerdict } from '#protocol';
import { GateBadge } from '../evidence/badges';
import { words } from '../ui/format';
import { links, withQuery } from '../ui/links';
import { TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Caption, Time } from '../ui/text';

export function SubjectLink({ subject }: { subject: GateSubject }): ReactNode {
  const { kind, id, revision } = subject;
  const to = kind === 'run' ? withQuery(links.run(id), { revision }) : links.receipt(id);
  return (
    <TextLink to={to}>
      {subject.local_id}
      {revision > 1 && `, revision ${revision}`}
    </TextLink>
  );
}

export function DecisionsTable({
  project,
  query,
  empty,
}: {
  project: string;
  query: { subject?: string; decision?: GateVerdict };
  empty?: ReactNode;
}): ReactNode {
  return (
    <PagedTable
      label="Gate decisions"
      path="/v1/projects/{project}/decisions"
      params={{ path: { project }, query }}
      empty={empty}
      columns={[
        {
          title: 'Decision',
          cell: (row) => (
            <>
              <GateBadge decision={row.decision} />
              {row.partial && <Caption>Partial</Caption>}
            </>
          ),
        },
        {
          title: 'Decided',
          cell: (row) => (
            <TextLink to={links.decision(row.id)}>
              <Time at={row.decided_at} />
            </TextLink>
          ),
        },
        {
          title: 'Evidence',
          cell: ({ subject }) => (
            <>
              <SubjectLink subject={subject} />
              <Caption>{subject.agent ?? 'Receipt'}</Caption>
            </>
          ),
        },
        { title: 'Reasons', cell: (row) => row.reason_codes.map(words).join(', ') },
        { title: 'Pass rate', right: true, cell: (row) => percent(row.pass_rate) },
        { title: 'Coverage', right: true, cell: (row) => percent(row.coverage) },
        { title: 'Asked by', cell: (row) => row.requested_by.name },
      ]}
    />
  );
}
