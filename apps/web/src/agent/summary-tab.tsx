import { Group, Stack } from '@mantine/core';
import { lazy, type ReactNode, Suspense } from 'react';
import { percent } from '#core';
import type { TrendPoint, Trends } from '#protocol';
import { RunBadges } from '../evidence/badges';
import { LatestRuns } from '../evidence/latest-runs';
import { ScenarioLink } from '../evidence/scenario-link';
import { RateStats } from '../evidence/totals';
import { count, plural } from '../ui/format';
import { links } from '../ui/links';
import { Section, Stat, TextLink } from '../ui/page';
import { ChartLoading, Loaded } from '../ui/states';
import { DataTable } from '../ui/table';
import { useAgent, useAgentPlace, useGridLink, useTrends } from './agent-context';
import { Breakdowns, interval } from './breakdowns';
import { DoubtedRuns } from './doubted-runs';
import { NoTrend, WindowFilters } from './window-filters';

// The chart library is most of the UI's script, so the figures do not wait for it.
const TrendCharts = lazy(async () => ({ default: (await import('./trend-charts')).TrendCharts }));

const FIRST_FLAKY = 10;

export function SummaryTab(): ReactNode {
  return (
    <Stack>
      <Group gap="xs">
        <WindowFilters />
      </Group>
      <Loaded query={useTrends()}>
        {(trends) => {
          const latest = trends.series.at(-1);
          return latest ? <Summary trends={trends} latest={latest} /> : <WithoutTrend />;
        }}
      </Loaded>
    </Stack>
  );
}

/** An agent may have only test runs, which are still worth a look. */
function WithoutTrend(): ReactNode {
  return (
    <>
      <NoTrend />
      <LatestRuns project={useAgentPlace().path.project} agent={useAgent().local_id} />
    </>
  );
}

function Summary({ trends, latest }: { trends: Trends; latest: TrendPoint }): ReactNode {
  const { link } = useAgentPlace();
  const gridLink = useGridLink();
  const { overall, series, flaky_scenarios: flaky } = trends;
  return (
    <>
      <DoubtedRuns series={series} />
      <div className="columns">
        <Section
          title="Latest run"
          about={<TextLink to={links.run(latest.id)}>{latest.local_id}</TextLink>}
          actions={
            <Group gap={4}>
              <RunBadges run={latest} />
            </Group>
          }
        >
          <div className="stats">
            <RateStats of={latest} />
          </div>
        </Section>
        <Section title={`Over ${plural(series.length, 'run')}`} about="Test runs are left out.">
          <div className="stats">
            <Stat
              label="Trials passed"
              value={percent(overall.pass_rate)}
              note={
                <>
                  95% interval {interval(overall.interval)}
                  {overall.undecided > 0 && `; ${count(overall.undecided)} undecided`}
                </>
              }
            />
            <Stat
              label="Flaky scenarios"
              value={count(flaky.length)}
              note="Both outcomes, one set-up"
            />
            <Stat
              label="Never tested"
              value={count(trends.never_tested.scenarios.length)}
              note="No decided result"
            />
          </div>
        </Section>
      </div>
      <Suspense fallback={<ChartLoading />}>
        <TrendCharts trends={trends} />
      </Suspense>
      <Breakdowns title="By feature" rows={trends.by_feature} filter="feature" />
      <Breakdowns title="By category" rows={trends.by_category} filter="category" />
      {flaky.length > 0 && (
        <Section
          title="Flaky scenarios"
          actions={<TextLink to={gridLink({ flaky: 'true' })}>Show in the grid</TextLink>}
        >
          <DataTable
            rows={flaky}
            first={FIRST_FLAKY}
            columns={[
              {
                title: 'Scenario',
                cell: (row) => <ScenarioLink {...row} to={link(['scenarios', row.scenario_id])} />,
              },
              { title: 'Passed', right: true, cell: (row) => count(row.passed) },
              { title: 'Failed', right: true, cell: (row) => count(row.failed) },
            ]}
          />
        </Section>
      )}
    </>
  );
}
