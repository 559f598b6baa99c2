import type { ReactNode } from 'react';
import type { GatePolicy } from '#protocol';
import { useWholeList } from '../../api/lists';
import { useGet } from '../../api/queries';
import { Section } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { DataTable } from '../../ui/table';
import { Evidence, Time } from '../../ui/text';
import { describeChanges } from './policy-draft';

export function PolicyVersions({ project }: { project: string }): ReactNode {
  const path = { project };
  const versions = useWholeList('/v1/projects/{project}/policy/versions', { path });
  const initial = useGet('/v1/projects/{project}/policy', { path, query: { version: 0 } }).data;
  function changesIn({ version, settings }: GatePolicy): string {
    const before = versions.data?.find((other) => other.version === version - 1) ?? initial;
    return before ? describeChanges(before.settings, settings).join('\n') : '';
  }
  return (
    <Section title="Policy versions">
      <Loaded query={versions}>
        {(rows) => (
          <DataTable
            rows={rows}
            empty={<Empty title="The default policy has never been changed" />}
            columns={[
              { title: 'Version', cell: ({ version }) => version },
              { title: 'What changed', cell: (policy) => <Evidence text={changesIn(policy)} /> },
              { title: 'Why', cell: ({ note }) => <Evidence text={note ?? '–'} /> },
              { title: 'Saved by', cell: (policy) => policy.created_by?.name },
              { title: 'Saved', cell: (policy) => <Time at={policy.created_at} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
