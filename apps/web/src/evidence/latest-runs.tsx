import type { ReactNode } from 'react';
import { useGet } from '../api/queries';
import { Section } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { DataTable } from '../ui/table';
import { isVerifying, RUN_COLUMNS } from './runs-table';

const LATEST_RUNS = 10;

export function LatestRuns({ project, agent }: { project: string; agent?: string }): ReactNode {
  const runs = useGet(
    '/v1/projects/{project}/runs',
    { path: { project }, query: { agent, limit: LATEST_RUNS } },
    { pollWhile: isVerifying },
  );
  return (
    <Section title="Latest runs">
      <Loaded query={runs}>
        {({ items }) => (
          <DataTable rows={items} columns={RUN_COLUMNS} empty={<Empty title="No runs yet" />} />
        )}
      </Loaded>
    </Section>
  );
}
