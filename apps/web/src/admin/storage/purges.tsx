import { Code } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { Evidence, Time } from '../../ui/text';

export function Purges({ project }: { project: string }): ReactNode {
  return (
    <Section
      title="Purged files"
      about="An admin can take a leaked file out of every run: open the file, and choose Purge."
    >
      <PagedTable
        path="/v1/projects/{project}/purges"
        params={{ path: { project } }}
        empty={<Empty title="No file has been purged" />}
        columns={[
          { title: 'File', cell: ({ path }) => <Code>{path}</Code> },
          { title: 'Reason', cell: ({ reason }) => <Evidence text={reason} /> },
          { title: 'Purged by', cell: (purge) => purge.purged_by.name },
          { title: 'Purged', cell: (purge) => <Time at={purge.purged_at} /> },
          {
            title: 'Its bytes',
            cell: ({ erased_at: erased }) =>
              erased ? (
                <Status tone="good">Erased</Status>
              ) : (
                <Status tone="warn">Being erased</Status>
              ),
          },
        ]}
      />
    </Section>
  );
}
