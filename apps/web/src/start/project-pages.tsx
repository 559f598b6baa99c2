import { Card, Group, SimpleGrid, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Agent, Project } from '#protocol';
import { LatestRuns } from '../evidence/latest-runs';
import { RunsTable } from '../evidence/runs-table';
import { DecisionsTable } from '../gate/decisions-table';
import { NoDecisions } from '../gate/gate-tab';
import { SelectFilter, useFilters } from '../ui/filters';
import { plural } from '../ui/format';
import { links } from '../ui/links';
import { Section, TextLink } from '../ui/page';
import { Paged } from '../ui/paged';
import { Note } from '../ui/text';
import { FirstSteps } from './first-steps';
import { ProjectFrame } from './project-frame';

const VERDICTS = ['pass', 'block'] as const;

export function ProjectOverview(): ReactNode {
  return (
    <ProjectFrame>
      {(project) => (
        <Paged path="/v1/projects/{project}/agents" params={{ path: { project: project.id } }}>
          {({ items }) =>
            items.length === 0 ? (
              <FirstSteps title="No agents yet" project={project} />
            ) : (
              <Stack>
                <Section title="Agents">
                  <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
                    {items.map((agent) => (
                      <AgentCard key={agent.id} project={project} agent={agent} />
                    ))}
                  </SimpleGrid>
                </Section>
                <LatestRuns project={project.id} />
              </Stack>
            )
          }
        </Paged>
      )}
    </ProjectFrame>
  );
}

function AgentCard({ project, agent }: { project: Project; agent: Agent }): ReactNode {
  const defined = [
    plural(agent.scenarios, 'scenario'),
    plural(agent.features, 'feature'),
    plural(agent.profiles, 'profile'),
  ];
  return (
    <Card>
      <Title order={3} className="evidence" lineClamp={2}>
        <TextLink to={links.agent(project.id, agent.local_id)}>
          {agent.name ?? agent.local_id}
        </TextLink>
      </Title>
      <Note>
        {agent.trees === null ? 'Not yet defined on the default branch' : defined.join(' · ')}
      </Note>
    </Card>
  );
}

export function ProjectRuns(): ReactNode {
  return <ProjectFrame>{({ id }) => <RunsTable project={id} />}</ProjectFrame>;
}

export function ProjectDecisions(): ReactNode {
  const decision = useFilters().choice('decision', VERDICTS);
  return (
    <ProjectFrame>
      {({ id }) => (
        <>
          <Group>
            <SelectFilter name="decision" label="Decision" options={VERDICTS} />
          </Group>
          <DecisionsTable
            project={id}
            query={{ decision }}
            empty={decision ? undefined : <NoDecisions />}
          />
        </>
      )}
    </ProjectFrame>
  );
}
