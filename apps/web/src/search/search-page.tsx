import { Card, Group, Stack, Text } from '@mantine/core';
import { Search, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeUnindexed, splitAtMarks } from '#core';
import { Outcome, type SearchMatch, type SearchPage as Matches } from '#protocol';
import { useWholeList } from '../api/lists';
import { OutcomeBadge } from '../evidence/badges';
import { useCrumbs } from '../start/project-frame';
import { LinkedFilters, SelectFilter, useFilters, usePathParam } from '../ui/filters';
import { words } from '../ui/format';
import { links } from '../ui/links';
import { Page, TextLink } from '../ui/page';
import { Paged } from '../ui/paged';
import { Empty } from '../ui/states';
import { Notice } from '../ui/status';
import { Time } from '../ui/text';
import { SearchBox } from './search-box';

const LINKED = ['run', 'scenario', 'branch', 'since', 'until'];

export function SearchPage(): ReactNode {
  const project = usePathParam('project');
  const filters = useFilters();
  const agents = useWholeList('/v1/projects/{project}/agents', { path: { project } }).data ?? [];
  const q = filters.text('q');
  const query = {
    ...Object.fromEntries(LINKED.map((name) => [name, filters.text(name)])),
    agent: filters.text('agent'),
    outcome: filters.choice('outcome', Outcome.options),
  };
  return (
    <Page title="Search" crumbs={useCrumbs(project)}>
      <Group gap="xs">
        <SearchBox project={project} query={{ ...query, q }} width={480} />
        <SelectFilter name="outcome" label="Outcome" options={Outcome.options} />
        <SelectFilter
          name="agent"
          label="Agent"
          options={agents.map(({ local_id: id }) => ({ value: id, label: id }))}
        />
        <LinkedFilters names={LINKED} />
      </Group>
      {q === undefined ? (
        <Empty icon={Search} title="Search requests, replies, tool calls and verdicts">
          <Hint />
        </Empty>
      ) : (
        <Paged
          path="/v1/projects/{project}/search"
          params={{ path: { project }, query: { ...query, q, limit: 20 } }}
          pollWhile={(page) => page.unindexed_runs > 0}
        >
          {(page) => <MatchList {...page} />}
        </Paged>
      )}
    </Page>
  );
}

function Hint(): ReactNode {
  return (
    <Text size="sm" c="dimmed">
      Every word must occur, as a whole word. Put a phrase in &quot;quotes&quot;, and write refund*
      for any ending.
    </Text>
  );
}

function MatchList({ items, next_cursor: next, unindexed_runs: waiting }: Matches): ReactNode {
  return (
    <Stack gap="xs">
      {waiting > 0 && (
        <Notice tone="info" title={describeUnindexed(waiting)}>
          The list updates by itself.
        </Notice>
      )}
      {items.length === 0 && (
        <Empty
          icon={SearchX}
          title={next ? 'No match so far: try the next page' : 'Nothing matches'}
        >
          <Hint />
        </Empty>
      )}
      {items.map((match) => (
        <Match key={`${match.run_id} ${match.trial} ${match.scenario_id}`} match={match} />
      ))}
    </Stack>
  );
}

function Match({ match }: { match: SearchMatch }): ReactNode {
  const { run_id: run, scenario_id: scenario, trial } = match;
  return (
    <Card component="article" padding="sm">
      <Group gap="xs" className="evidence">
        <OutcomeBadge outcome={match.outcome} compromised={match.compromised} />
        <TextLink to={links.result(run, scenario, { trial })}>{scenario}</TextLink>
        {trial > 1 && <span>trial {trial}</span>}
        {match.title !== scenario && <span>{match.title}</span>}
      </Group>
      <Text component="div" my={6} className="evidence" dir="auto">
        {splitAtMarks(match).map((piece, index) =>
          index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece,
        )}
      </Text>
      <Text size="xs" c="dimmed" className="evidence">
        {words(match.part)} · {match.agent} · run {match.run_local_id} ·{' '}
        <Time at={match.started_at} />
      </Text>
    </Card>
  );
}
