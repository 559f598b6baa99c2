import { Button, Card, Group, Stack, Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { listAnalysis, listExample, nameGroupOwner, nameScenarios, noteGroup } from '#core';
import type { FailureGroup, FailureGroups } from '#protocol';
import { plural } from '../ui/format';
import { links } from '../ui/links';
import { Facts, Section, TextLink } from '../ui/page';
import { ErrorNotice } from '../ui/states';
import { Status } from '../ui/status';
import { Evidence } from '../ui/text';

const FIRST_GROUPS = 5;

export function isBeingAnalysed({ groups }: FailureGroups): boolean {
  return groups.some(({ analysis }) => analysis?.status === 'pending');
}

/** The rest of the page neither waits for the groups nor depends on them. */
export function FailureGroupList({
  query,
  actions,
}: {
  query: UseQueryResult<FailureGroups>;
  actions?: ReactNode;
}): ReactNode {
  const [showAll, setShowAll] = useState(false);
  if (!query.data) return <ErrorNotice error={query.error} />;
  const { groups, unlisted } = query.data;
  if (groups.length === 0) return null;
  const shown = showAll ? groups : groups.slice(0, FIRST_GROUPS);
  return (
    <Section title="Failures by cause" actions={actions}>
      {shown.map((group, at) => (
        <GroupCard key={group.id} group={group} all={groups} isOpen={at === 0} />
      ))}
      {shown.length < groups.length && (
        <Button size="xs" variant="default" onClick={() => setShowAll(true)}>
          Show {plural(groups.length - shown.length, 'more group')}
        </Button>
      )}
      {showAll && unlisted > 0 && (
        <Text size="sm" c="dimmed">
          Other groups hold {plural(unlisted, 'more scenario')}.
        </Text>
      )}
    </Section>
  );
}

function GroupCard({
  group,
  all,
  isOpen,
}: {
  group: FailureGroup;
  all: FailureGroup[];
  isOpen: boolean;
}): ReactNode {
  const { run_id: run, scenario_id: id, revision, trial } = group.example;
  const [size, ...notes] = noteGroup(group);
  return (
    <Card padding="sm" component="article">
      <Stack gap="xs">
        <Group gap="xs">
          <Status tone={group.outcome === 'failed' ? 'bad' : 'warn'}>{size}</Status>
          <Text size="xs" c="dimmed" className="evidence">
            {[...nameGroupOwner(group, all), ...notes].join(' · ')}
          </Text>
        </Group>
        <Text size="sm" fw={600} className="evidence">
          {group.summary}
        </Text>
        {group.analysis && <Parts parts={listAnalysis(group.analysis)} />}
        <details open={isOpen}>
          <summary className="evidence">{nameScenarios(group)}</summary>
          <Stack gap="xs" mt="xs">
            <Parts parts={listExample(group.example)} />
            <TextLink to={links.result(run, id, { revision, trial })}>Open this example</TextLink>
          </Stack>
        </details>
      </Stack>
    </Card>
  );
}

function Parts({ parts }: { parts: [label: string, lines: string[]][] }): ReactNode {
  const facts = parts.map(
    ([label, lines]) => [label, <Evidence key={label} text={lines.join('\n')} />] as const,
  );
  return <Facts facts={Object.fromEntries(facts)} />;
}
