import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Definition } from '#protocol';
import { useWholeList } from '../api/lists';
import { CLASSES, ScenarioLink } from '../evidence/scenario-link';
import { distinct, SearchFilter, SelectFilter, useFilters } from '../ui/filters';
import { TextLink } from '../ui/page';
import { NoMatch, PagedTable } from '../ui/paged';
import { Empty } from '../ui/states';
import { Notice } from '../ui/status';
import type { Column } from '../ui/table';
import { Copyable, Note } from '../ui/text';
import { useAgentPlace } from './agent-context';

const AGENT = '/v1/projects/{project}/agents/{agent}';

type Kind = 'scenarios' | 'features' | 'profiles';

function None({ kind, filtered }: { kind: Kind; filtered: boolean }): ReactNode {
  if (filtered) return <NoMatch />;
  return (
    <Empty title={`No ${kind} yet`}>
      <Note>Definitions are uploaded apart from runs.</Note>
      <Copyable text="rookery sync" />
    </Empty>
  );
}

export function AtVersion(): ReactNode {
  const version = useFilters().ordinal('version');
  return version && <Notice tone="info" title={`As of version ${version}`} />;
}

function useNameColumn(kind: Kind): Column<Definition> {
  const { link } = useAgentPlace();
  const version = useFilters().ordinal('version');
  return {
    title: 'Name',
    cell: (row) => (
      <ScenarioLink
        scenario_id={row.local_id}
        title={row.title}
        to={link([kind, row.local_id], { version })}
      />
    ),
  };
}

export function ScenariosTab(): ReactNode {
  const { path, link } = useAgentPlace();
  const filters = useFilters();
  const chosen = {
    q: filters.text('q'),
    class: filters.text('class'),
    feature: filters.text('feature'),
    category: filters.text('category'),
    tag: filters.text('tag'),
  };
  const version = filters.ordinal('version');
  const all = useWholeList(`${AGENT}/scenarios`, { path, query: { version } }).data ?? [];
  return (
    <Stack gap="sm">
      <AtVersion />
      <Group gap="xs">
        <SearchFilter label="Search scenarios" />
        <SelectFilter name="class" label="Class" options={CLASSES} />
        <SearchFilter
          name="feature"
          label="Feature"
          offered={distinct(all.map((one) => one.feature_id))}
        />
        <SearchFilter
          name="category"
          label="Category"
          offered={distinct(all.map((one) => one.category))}
        />
        <SearchFilter name="tag" label="Tag" offered={distinct(all.flatMap((one) => one.tags))} />
      </Group>
      <PagedTable
        label="Scenarios"
        path={`${AGENT}/scenarios`}
        params={{ path, query: { ...chosen, version } }}
        empty={<None kind="scenarios" filtered={Object.values(chosen).some(Boolean)} />}
        columns={[
          useNameColumn('scenarios'),
          {
            title: 'Feature',
            width: 110,
            cell: ({ feature_id: feature }) =>
              feature && <TextLink to={link(['scenarios'], { feature })}>{feature}</TextLink>,
          },
          { title: 'Class', cell: (row) => row.class },
          {
            title: 'Category',
            cell: ({ category }) =>
              category && <TextLink to={link(['scenarios'], { category })}>{category}</TextLink>,
          },
          { title: 'Tags', cell: (row) => row.tags.join(', ') },
        ]}
      />
    </Stack>
  );
}

function DefinitionList({
  kind,
  column,
}: {
  kind: 'features' | 'profiles';
  column: Column<Definition>;
}): ReactNode {
  const filters = useFilters();
  const q = filters.text('q');
  return (
    <Stack gap="sm">
      <AtVersion />
      <Group>
        <SearchFilter label={`Search ${kind}`} />
      </Group>
      <PagedTable
        label={kind}
        path={`${AGENT}/${kind}`}
        params={{ path: useAgentPlace().path, query: { q, version: filters.ordinal('version') } }}
        empty={<None kind={kind} filtered={q !== undefined} />}
        columns={[useNameColumn(kind), column]}
      />
    </Stack>
  );
}

export function FeaturesTab(): ReactNode {
  const { link } = useAgentPlace();
  const cell = (row: Definition): ReactNode => (
    <TextLink to={link(['scenarios'], { feature: row.local_id })}>Its scenarios</TextLink>
  );
  return <DefinitionList kind="features" column={{ title: 'Scenarios', right: true, cell }} />;
}

export function ProfilesTab(): ReactNode {
  const { link } = useAgentPlace();
  const cell = (row: Definition): ReactNode => (
    <TextLink to={link([], { profile: row.local_id })}>Its trend</TextLink>
  );
  return <DefinitionList kind="profiles" column={{ title: 'Trend', right: true, cell }} />;
}
