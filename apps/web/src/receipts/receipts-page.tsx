import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Project, RECEIPT_FILE, ReceiptResult, ReceiptVerification } from '#protocol';
import { ProjectFrame } from '../start/project-frame';
import { SearchFilter, SelectFilter, useFilters } from '../ui/filters';
import { links } from '../ui/links';
import { TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Empty } from '../ui/states';
import { Copyable, Note, Time } from '../ui/text';
import { FixReviews } from './fix-reviews';
import { Digest, Mark } from './labels';
import { LockedSpecs } from './locked-specs';

export function ReceiptsPage(): ReactNode {
  return (
    <ProjectFrame>
      {(project) => (
        <Stack gap="xl">
          <Receipts project={project} />
          <FixReviews project={project.id} />
          <LockedSpecs project={project.id} />
        </Stack>
      )}
    </ProjectFrame>
  );
}

function Receipts({ project }: { project: Project }): ReactNode {
  const filters = useFilters();
  const query = {
    q: filters.text('q'),
    result: filters.choice('result', ReceiptResult.options),
    verification: filters.choice('verification', ReceiptVerification.options),
  };
  const verifications = ReceiptVerification.options.map((value) =>
    value === 'verified' ? { value, label: 'Consistent' } : value,
  );
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <SearchFilter label="Search receipts" />
        <SelectFilter name="result" label="Result" options={ReceiptResult.options} />
        <SelectFilter name="verification" label="Verification" options={verifications} />
        <Button component={Link} to="/receipts/import" variant="default" ml="auto">
          Import a {RECEIPT_FILE}
        </Button>
      </Group>
      <PagedTable
        label="Receipts"
        path="/v1/projects/{project}/receipts"
        params={{ path: { project: project.id }, query }}
        pollWhile={({ items }) => items.some(({ verification }) => verification === 'pending')}
        empty={Object.values(query).some(Boolean) ? undefined : <NoReceipts />}
        columns={[
          {
            title: 'Receipt',
            cell: ({ id, local_id }) => <TextLink to={links.receipt(id)}>{local_id}</TextLink>,
          },
          { title: 'Result', cell: ({ result }) => <Mark is={result} /> },
          { title: 'Verification', cell: ({ verification }) => <Mark is={verification} /> },
          { title: 'Scenario', cell: ({ scenario }) => scenario ?? '–' },
          { title: 'Source', cell: (receipt) => <Digest of={receipt.source_digest} /> },
          { title: 'Branch', cell: ({ git }) => git?.branch ?? '–' },
          { title: 'Recorded', cell: (receipt) => <Time at={receipt.started_at} /> },
        ]}
      />
    </Stack>
  );
}

function NoReceipts(): ReactNode {
  return (
    <Empty title="No receipts yet">
      <Note>
        A receipt shows what an application did to simulated services under a fault. In a folder
        with an agenttwin.world.json, run:
      </Note>
      <Copyable text={'rookery twin run\nrookery twin sync'} />
    </Empty>
  );
}
