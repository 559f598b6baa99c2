import type { ReactNode } from 'react';
import type { Run } from '#protocol';
import { useGet } from '../api/queries';
import { FailureGroupList } from './failure-groups';

export function RunFailures({ run }: { run: Run }): ReactNode {
  const query = useGet(
    '/v1/runs/{run}/failure-groups',
    { path: { run: run.id }, query: { revision: run.revision } },
    { enabled: run.totals.failed + run.totals.unverifiable > 0 },
  );
  return query.isEnabled && <FailureGroupList query={query} />;
}
