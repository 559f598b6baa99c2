import { Group, Stack, Text } from '@mantine/core';
import { GitCompare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Baseline, Run } from '#protocol';
import { api } from '../api/client';
import { useGet } from '../api/queries';
import { Changes } from '../compare/changes';
import { useCan } from '../shell/session';
import { ConfirmButton } from '../ui/dialogs';
import { links, withQuery } from '../ui/links';
import { TextLink } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Note } from '../ui/text';
import { useRun } from './run-context';

export function ChangesTab(): ReactNode {
  const run = useRun();
  return (
    <Loaded query={useGet('/v1/runs/{run}/baseline', { path: { run: run.id } })}>
      {({ baseline }) =>
        baseline ? (
          <FromBaseline run={run} baseline={baseline} />
        ) : (
          <Empty icon={GitCompare} title="This run has no baseline">
            <Note>
              The baseline is the pinned run, or else the latest passing one on the default branch.
            </Note>
            <TextLink to={withQuery('/compare', { head: run.id })}>
              Compare with the run before it
            </TextLink>
            <Pinning run={run} baseline={null} />
          </Empty>
        )
      }
    </Loaded>
  );
}

function FromBaseline({ run, baseline }: { run: Run; baseline: Baseline }): ReactNode {
  const query = { base: baseline.run_id, base_revision: baseline.revision, revision: run.revision };
  return (
    <Stack gap="sm">
      <Group justify="space-between">
        <Text size="sm">
          Against the baseline{' '}
          <TextLink to={links.run(baseline.run_id)}>{baseline.local_id}</TextLink>,{' '}
          {baseline.source === 'pinned'
            ? `pinned by ${baseline.pinned_by?.name ?? 'an admin'}`
            : 'the latest passing run'}
          .
        </Text>
        <Pinning run={run} baseline={baseline} />
      </Group>
      <Loaded query={useGet('/v1/runs/{run}/compare', { path: { run: run.id }, query })}>
        {(comparison) => <Changes comparison={comparison} />}
      </Loaded>
    </Stack>
  );
}

function Pinning({ run, baseline }: { run: Run; baseline: Baseline | null }): ReactNode {
  const route = '/v1/projects/{project}/agents/{agent}/baseline';
  const params = { path: { project: run.project_id, agent: run.agent } };
  if (!useCan('gate:manage')) return null;
  return (
    <Group gap="xs">
      {baseline?.source === 'pinned' && (
        <ConfirmButton
          label="Unpin"
          title="Unpin the baseline"
          action="Unpin"
          done="The baseline is unpinned."
          onSubmit={() => api.DELETE(route, { params })}
        >
          The gate will compare with the latest passing run again.
        </ConfirmButton>
      )}
      <ConfirmButton
        label="Pin this run as the baseline"
        title="Pin the baseline"
        action="Pin"
        done="The baseline is pinned."
        onSubmit={() =>
          api.PUT(route, { params, body: { run_id: run.id, revision: run.revision } })
        }
      >
        The gate will compare this agent's runs with revision {run.revision} of this one.
      </ConfirmButton>
    </Group>
  );
}
