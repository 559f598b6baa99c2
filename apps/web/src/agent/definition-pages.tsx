import { Card, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';
import { useGet } from '../api/queries';
import { ResultBadge, RunBadges } from '../evidence/badges';
import { Document } from '../evidence/document';
import { FileView } from '../files/file-view';
import { DeleteAgent } from '../lifecycle/delete-evidence';
import { FlagFilter, useFilters, usePathParam } from '../ui/filters';
import { duration } from '../ui/format';
import { links } from '../ui/links';
import { Section, TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Empty, Loaded } from '../ui/states';
import { Time } from '../ui/text';
import { useAgent, useAgentPlace } from './agent-context';
import { AtVersion } from './definition-lists';

const AGENT = '/v1/projects/{project}/agents/{agent}';

function Defined({ kind }: { kind: 'scenarios' | 'features' | 'profiles' }): ReactNode {
  const id = usePathParam('id');
  const filters = useFilters();
  const query = useGet(`${AGENT}/${kind}/{id}`, {
    path: { ...useAgentPlace().path, id },
    query: { version: filters.ordinal('version') },
  });
  // Runs outlive definitions, so a scenario may have a history and no file.
  if (query.error instanceof ApiError && query.error.status === 404) {
    return (
      <Section title={id}>
        <Empty title="This version of the agent does not define it" />
      </Section>
    );
  }
  return (
    <Loaded query={query}>
      {({ title, definition, file }) => (
        <Section
          title={`${id} ${title ?? ''}`}
          actions={<FlagFilter name="source" label="Show the file" />}
        >
          <AtVersion />
          {definition === null || filters.text('source') ? (
            <FileView file={file} />
          ) : (
            <Card>
              <Document value={definition} />
            </Card>
          )}
        </Section>
      )}
    </Loaded>
  );
}

export function FeaturePage(): ReactNode {
  return <Defined kind="features" />;
}

export function ProfilePage(): ReactNode {
  return <Defined kind="profiles" />;
}

export function ScenarioPage(): ReactNode {
  const id = usePathParam('id');
  const query = { include_test: useFilters().choice('test', ['true']) };
  return (
    <div className="columns">
      <Defined kind="scenarios" />
      <Section title="History" actions={<FlagFilter name="test" label="With test runs" />}>
        <PagedTable
          path={`${AGENT}/scenarios/{id}/history`}
          params={{ path: { ...useAgentPlace().path, id }, query }}
          empty={
            <Empty
              title={
                query.include_test ? 'It has never been run' : 'It has no results outside test runs'
              }
            />
          }
          columns={[
            { title: 'Outcome', cell: (row) => <ResultBadge result={row} /> },
            {
              title: 'Run',
              cell: ({ run }) => (
                <TextLink to={links.result(run.id, id)}>
                  {run.created ? <Time at={run.created} /> : run.local_id}
                </TextLink>
              ),
            },
            {
              title: 'Verification',
              cell: ({ run }) => (
                <Group gap={4}>
                  <RunBadges run={run} />
                </Group>
              ),
            },
            { title: 'Latency', right: true, cell: (row) => duration(row.latency_ms) },
          ]}
        />
      </Section>
    </div>
  );
}

export function DefinitionTab(): ReactNode {
  const agent = useAgent();
  const documents = Object.entries({
    Agent: agent.definition,
    Findings: agent.findings,
    'Coverage gaps': agent.coverage_gaps,
  }).filter(([, value]) => value !== null && value !== undefined);
  return (
    <Stack gap="xl">
      {documents.length === 0 && <Empty title="This agent has no readable definition" />}
      {documents.map(([title, value]) => (
        <Section key={title} title={title}>
          <Card>
            <Document value={value} />
          </Card>
        </Section>
      ))}
      <DeleteAgent project={useAgentPlace().path.project} agent={agent} />
    </Stack>
  );
}
