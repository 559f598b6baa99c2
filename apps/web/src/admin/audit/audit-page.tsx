import { Code, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AuditEvent } from '#protocol';
import { LinkedFilters, SearchFilter, SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { DownloadButton } from '../../ui/link-buttons';
import { withQuery } from '../../ui/links';
import { PagedTable } from '../../ui/paged';
import { Caption, Json, Time } from '../../ui/text';
import { DayFilter } from '../day-filter';
import { useLoggedProjects, useNames } from './names';

const FILTERS = ['q', 'action', 'actor', 'target', 'project', 'since', 'until'];

export function AuditPage(): ReactNode {
  const filters = useFilters();
  const query = Object.fromEntries(FILTERS.map((name) => [name, filters.text(name)]));
  const names = useNames();
  return (
    <>
      <Group gap="xs" align="end">
        <SearchFilter label="Action, actor or target" />
        <SelectFilter name="project" label="Project" options={useLoggedProjects()} />
        <DayFilter name="since" label="From (UTC)" />
        <DayFilter name="until" label="Before (UTC)" />
        <LinkedFilters names={['action', 'actor', 'target']} />
        <DownloadButton label="CSV" href={withQuery('/v1/audit-events/export', query)} />
      </Group>
      <PagedTable
        label="Audit log"
        path="/v1/audit-events"
        params={{ query }}
        columns={[
          { title: 'Time', cell: ({ at }) => <Time at={at} /> },
          { title: 'Action', cell: ({ action }) => <Code>{action}</Code> },
          {
            title: 'Actor',
            width: '20%',
            cell: ({ actor }) => <Named name={actor.name} kind={actor.kind} />,
          },
          {
            title: 'Target',
            cell: ({ target }) => (
              <Named
                name={target.name ?? names.get(target.id) ?? words(target.type)}
                kind={target.type}
              />
            ),
          },
          { title: 'Project', cell: ({ project_id: id }) => id && names.get(id) },
          {
            title: 'Details',
            width: '30%',
            cell: (event) => <Details event={event} names={names} />,
          },
        ]}
      />
    </>
  );
}

function Named({ name, kind }: { name: string; kind: string }): ReactNode {
  return (
    <>
      <Text size="sm" lineClamp={2} title={name} className="evidence">
        {name}
      </Text>
      <Caption>{kind}</Caption>
    </>
  );
}

function Details({
  event: { details, target, address, request_id },
  names,
}: {
  event: AuditEvent;
  names: ReadonlyMap<string, string>;
}): ReactNode {
  const named = Object.entries(details).map(([key, value]): [string, unknown] => {
    const name = typeof value === 'string' && names.get(value);
    return [key, name ? `${name} (${value})` : value];
  });
  const ids = { target_id: target.id, request: { id: request_id, address } };
  return (
    <details>
      <summary>{Object.keys(details).map(words).join(', ') || 'Request'}</summary>
      <Json value={{ ...Object.fromEntries(named), ...ids }} />
    </details>
  );
}
