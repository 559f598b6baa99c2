import { Code, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { percent } from '#core';
import type { GitRef, Run } from '#protocol';
import { IS_LOCAL } from '../shell/environment';
import { FirstSteps } from '../start/first-steps';
import { SelectFilter, useFilters } from '../ui/filters';
import { links } from '../ui/links';
import { TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import type { Column } from '../ui/table';
import { Caption, Time } from '../ui/text';
import { RunBadges, VERIFICATIONS } from './badges';
import { RunFilter } from './run-filter';
import { TotalsBar } from './totals';

const COMPLETIONS = ['complete', 'incomplete'] as const;
const MODES = [
  { value: 'false', label: 'Without test runs' },
  { value: 'true', label: 'Only test runs' },
];

export function runTitle(run: Run): string {
  return run.name || run.local_id;
}

export function Checkout({ git }: { git: GitRef | null }): ReactNode {
  if (!git?.commit && !git?.branch) return '–';
  return (
    <>
      {git.branch} {git.commit && <Code title={git.commit}>{git.commit.slice(0, 7)}</Code>}
    </>
  );
}

export const RUN_FIGURES: Column<Run>[] = [
  { title: 'Results', width: 220, cell: (run) => <TotalsBar {...run} /> },
  { title: 'Pass rate', right: true, cell: (run) => percent(run.pass_rate) },
  { title: 'Coverage', right: true, cell: (run) => percent(run.coverage) },
  {
    title: 'State',
    cell: (run) => (
      <Group gap={4}>
        <RunBadges run={run} />
      </Group>
    ),
  },
];

export const RUN_COLUMNS: Column<Run>[] = [
  {
    title: 'Run',
    cell: (run) => (
      <>
        <TextLink to={links.run(run.id)}>{runTitle(run)}</TextLink>
        <Caption>{run.agent}</Caption>
      </>
    ),
  },
  ...RUN_FIGURES,
  { title: 'Checkout', cell: (run) => <Checkout git={run.git} /> },
  { title: 'Started', cell: (run) => <Time at={run.created ?? run.uploaded_at} /> },
];

export function isVerifying({ items }: { items: Run[] }): boolean {
  return items.some((run) => run.verification === 'pending');
}

export function RunsTable({ project, agent }: { project: string; agent?: string }): ReactNode {
  const filters = useFilters();
  const chosen = {
    verification: filters.choice('verification', VERIFICATIONS),
    completion: filters.choice('completion', COMPLETIONS),
    test_mode: filters.choice('test', ['true', 'false']),
    branch: filters.text('branch'),
  };
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <SelectFilter name="verification" label="Verification" options={VERIFICATIONS} />
        <SelectFilter name="completion" label="Completion" options={COMPLETIONS} />
        <SelectFilter name="test" label="Test runs" none="With test runs" options={MODES} />
        {!IS_LOCAL && <RunFilter name="branch" project={project} agent={agent} />}
      </Group>
      <PagedTable
        label="Runs"
        path="/v1/projects/{project}/runs"
        params={{ path: { project }, query: { agent, ...chosen } }}
        pollWhile={isVerifying}
        columns={RUN_COLUMNS}
        empty={Object.values(chosen).some(Boolean) ? undefined : <FirstSteps title="No runs yet" />}
      />
    </Stack>
  );
}
