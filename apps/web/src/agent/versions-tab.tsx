import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Branch, FORMER_HEAD, type Version } from '#protocol';
import { Checkout } from '../evidence/runs-table';
import { count, plural } from '../ui/format';
import { Section, TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Empty } from '../ui/states';
import { Status } from '../ui/status';
import type { Column } from '../ui/table';
import { Time } from '../ui/text';
import { useAgentPlace } from './agent-context';
import { Promotion } from './promotion';

const AGENT = '/v1/projects/{project}/agents/{agent}';

const PROVENANCE: Column<Pick<Version, 'git' | 'uploaded_by' | 'created_at'>>[] = [
  { title: 'Checkout', cell: (row) => <Checkout git={row.git} /> },
  { title: 'Uploaded by', cell: (row) => row.uploaded_by.name },
  { title: 'Uploaded', cell: (row) => <Time at={row.created_at} /> },
];

function marks({ is_head: isHead, warnings }: Pick<Version, 'is_head' | 'warnings'>): ReactNode {
  return (
    <>
      {isHead && <Status tone="info">Head</Status>}
      {warnings.length > 0 && <Status tone="warn">{plural(warnings.length, 'warning')}</Status>}
    </>
  );
}

function whyKept({ name, reason }: Branch): string {
  if (reason === 'git_ref') return 'Git branch';
  return name.startsWith(FORMER_HEAD) ? 'Replaced by a promotion' : 'Conflict';
}

export function VersionsTab(): ReactNode {
  const { path, link } = useAgentPlace();
  return (
    <Stack>
      <Section title="Versions">
        <PagedTable
          path={`${AGENT}/versions`}
          params={{ path }}
          empty={<Empty title="No definitions have been synced" />}
          columns={[
            {
              title: 'Version',
              cell: (row) => (
                <Group gap="xs">
                  <TextLink to={link(['versions', String(row.number)])}>
                    Version {row.number}
                  </TextLink>
                  {marks(row)}
                </Group>
              ),
            },
            {
              title: 'Scenarios',
              right: true,
              cell: (row) => (
                <TextLink to={link(['scenarios'], { version: row.number })}>
                  {count(row.scenarios)}
                </TextLink>
              ),
            },
            {
              title: 'Features',
              right: true,
              cell: (row) => (
                <TextLink to={link(['features'], { version: row.number })}>
                  {count(row.features)}
                </TextLink>
              ),
            },
            ...PROVENANCE,
          ]}
        />
      </Section>
      <Section
        title="Branches"
        about="The latest upload of each that is not the head: from another git branch, in conflict with it, or replaced by a promotion."
      >
        <PagedTable
          path={`${AGENT}/branches`}
          params={{ path, query: { latest: 'true' } }}
          cursorName="branches"
          empty={<Empty title="No branches" />}
          columns={[
            {
              title: 'Branch',
              cell: (row) => (
                <TextLink to={link(['versions', String(row.version)])}>{row.name}</TextLink>
              ),
            },
            {
              title: 'Why',
              cell: whyKept,
            },
            ...PROVENANCE,
            {
              title: 'Promotion',
              untitled: true,
              right: true,
              cell: (row) => <Promotion branch={row} />,
            },
          ]}
        />
      </Section>
      <Section title="Profile revisions">
        <PagedTable
          path={`${AGENT}/profile-revisions`}
          params={{ path }}
          cursorName="profiles"
          empty={<Empty title="No profiles have been synced" />}
          columns={[
            {
              title: 'Revision',
              cell: (row) => (
                <Group gap="xs">
                  <TextLink to={link(['profiles'], { version: row.number })}>
                    Revision {row.number}
                  </TextLink>
                  {marks(row)}
                </Group>
              ),
            },
            { title: 'Profiles', right: true, cell: (row) => count(row.profiles) },
            ...PROVENANCE,
          ]}
        />
      </Section>
    </Stack>
  );
}
