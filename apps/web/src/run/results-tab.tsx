import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { OUTCOME_OPTIONS, OUTCOMES, ResultBadge } from '../evidence/badges';
import { explainResult } from '../evidence/causes';
import { CLASSES, ScenarioLink } from '../evidence/scenario-link';
import { RunFailures } from '../failures/run-failures';
import { FlagFilter, SearchFilter, SelectFilter, useFilters } from '../ui/filters';
import { count, duration } from '../ui/format';
import { links } from '../ui/links';
import { PagedTable } from '../ui/paged';
import { revisionOf, useRun } from './run-context';

export function ResultsTab(): ReactNode {
  const run = useRun();
  const filters = useFilters();
  const query = {
    revision: run.revision,
    q: filters.text('q'),
    outcome: filters.choice('outcome', OUTCOMES),
    class: filters.text('class'),
    compromised: filters.choice('compromised', ['true']),
  };
  const outcomes = OUTCOME_OPTIONS.map(({ value, label }) => ({
    value,
    label: `${label} (${count(run.totals[value])})`,
  }));
  return (
    <Stack gap="sm">
      <RunFailures run={run} />
      <Group gap="xs">
        <SearchFilter label="Search results" />
        <SelectFilter name="outcome" label="Outcome" options={outcomes} />
        <SelectFilter name="class" label="Class" options={CLASSES} />
        {run.attacks > 0 && <FlagFilter name="compromised" label="Only compromised" />}
      </Group>
      <PagedTable
        label="Results"
        path="/v1/runs/{run}/results"
        params={{ path: { run: run.id }, query }}
        columns={[
          { title: 'Outcome', width: 190, cell: (result) => <ResultBadge result={result} /> },
          {
            title: 'Scenario',
            cell: (result) => (
              <ScenarioLink
                {...result}
                to={links.result(run.id, result.scenario_id, revisionOf(run))}
              />
            ),
          },
          {
            title: 'Why',
            width: '32%',
            cell: (result) => (
              <Text inherit className="evidence" lineClamp={6}>
                {explainResult(result)}
              </Text>
            ),
          },
          { title: 'Feature', cell: (result) => result.feature_id },
          { title: 'Category', cell: (result) => result.category },
          { title: 'Turns', right: true, cell: (result) => count(result.turns) },
          { title: 'Latency', right: true, cell: (result) => duration(result.latency_ms) },
        ]}
      />
    </Stack>
  );
}
