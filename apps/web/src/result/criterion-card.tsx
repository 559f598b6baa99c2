import { Card, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Outcome } from '#protocol';
import { OutcomeBadge } from '../evidence/badges';
import { Caption, Evidence } from '../ui/text';

const WORST_FIRST: Outcome[] = ['failed', 'unverifiable', 'unjudged', 'passed'];

export function worstFirst<T extends { status: Outcome }>(criteria: T[]): T[] {
  return criteria.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
}

export function prose(text: string | null): ReactNode {
  return text && <Evidence text={text} />;
}

export function CriterionCard({
  id,
  statement,
  status,
  children,
}: {
  id: string | null;
  statement: ReactNode;
  status: Outcome;
  children: ReactNode;
}): ReactNode {
  return (
    <Card padding="sm">
      <Stack gap="xs">
        <Group gap="xs">
          <OutcomeBadge outcome={status} />
          <Caption truncate>{id}</Caption>
        </Group>
        <Text component="div" size="sm" fw={600}>
          {statement}
        </Text>
        {children}
      </Stack>
    </Card>
  );
}
