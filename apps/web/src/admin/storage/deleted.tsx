import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Tombstone } from '#protocol';
import { api } from '../../api/client';
import { useCan } from '../../shell/session';
import { ConfirmButton } from '../../ui/dialogs';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Evidence, Time } from '../../ui/text';

export function DeletedEvidence({ project }: { project: string }): ReactNode {
  const mayRestore = useCan('evidence:delete');
  return (
    <Section
      title="Deleted runs and receipts"
      about="No sync uploads these again, unless an admin restores them."
    >
      <PagedTable
        path="/v1/projects/{project}/deleted"
        params={{ path: { project } }}
        empty={<Empty title="Nothing is deleted" />}
        columns={[
          { title: 'Id', cell: ({ local_id: id }) => <Evidence text={id} /> },
          {
            title: 'What',
            cell: ({ agent }) => <Evidence text={agent === null ? 'Receipt' : `Run of ${agent}`} />,
          },
          { title: 'Cause', cell: ({ cause }) => (cause === 'expired' ? 'Expired' : 'Deleted') },
          { title: 'When', cell: (row) => <Time at={row.deleted_at} /> },
          { title: 'Actions', cell: (row) => mayRestore && <Restore project={project} {...row} /> },
        ]}
      />
    </Section>
  );
}

function Restore({ project, id, kind }: Tombstone & { project: string }): ReactNode {
  const request = { params: { path: { project } }, body: { ids: [id] } };
  return (
    <ConfirmButton
      label="Restore"
      title={`Restore this ${kind}?`}
      action={`Restore ${kind}`}
      done="The next sync can upload it."
      onSubmit={() => api.POST('/v1/projects/{project}/deleted/restore', request)}
    >
      <Text size="sm">
        The server has no copy. It comes back at the next sync of a workspace that still has it, and
        the gate goes on blocking its id.
      </Text>
    </ConfirmButton>
  );
}
