import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Run } from '#protocol';
import { useGet } from '../api/queries';
import { RUN_FIGURES } from '../evidence/runs-table';
import { words } from '../ui/format';
import { links, withQuery } from '../ui/links';
import { Section, TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { DataTable } from '../ui/table';
import { Time } from '../ui/text';
import { runLink, useRun } from './run-context';

export function RevisionsTab(): ReactNode {
  const run = useRun();
  return (
    <Stack>
      <PagedTable
        label="Revisions"
        path="/v1/runs/{run}/revisions"
        params={{ path: { run: run.id } }}
        rowKey={({ revision }) => String(revision)}
        columns={[
          {
            title: 'Revision',
            cell: (row) => <TextLink to={runLink(row)}>Revision {row.revision}</TextLink>,
          },
          ...RUN_FIGURES,
          { title: 'Uploaded by', cell: (row) => row.uploaded_by.name },
          { title: 'Uploaded', cell: (row) => <Time at={row.uploaded_at} /> },
          {
            title: 'Compare',
            untitled: true,
            cell: ({ id, revision }) =>
              revision > 1 && (
                <TextLink to={links.compare(id, id, { base_revision: revision - 1, revision })}>
                  What changed
                </TextLink>
              ),
          },
        ]}
      />
      <Rewrites run={run} />
    </Stack>
  );
}

function Rewrites({ run }: { run: Run }): ReactNode {
  return (
    <Loaded
      query={useGet('/v1/runs/{run}/rewrites', {
        path: { run: run.id },
        query: { revision: run.revision },
      })}
    >
      {({ items }) =>
        items.length > 0 && (
          <Section
            title="Rewrites"
            about="Another version of this run was worse. By default the gate blocks that."
          >
            <DataTable
              rows={items}
              columns={[
                {
                  title: 'Change',
                  cell: ({ change }) => <Status tone="bad">{words(change)}</Status>,
                },
                { title: 'Scenario', cell: (row) => row.scenario_id },
                {
                  title: 'Worse in',
                  cell: ({ run_id: id, revision }) => (
                    <TextLink to={withQuery(links.run(id), { revision })}>
                      Revision {revision}
                      {id !== run.id && ' of another upload'}
                    </TextLink>
                  ),
                },
              ]}
            />
          </Section>
        )
      }
    </Loaded>
  );
}
