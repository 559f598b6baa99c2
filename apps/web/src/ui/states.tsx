import { Button, Card, Group, Skeleton, Stack, Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { FileX, Inbox, Lock, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';
import { remedyOf } from '../api/remedies';
import { IS_LOCAL } from '../shell/environment';
import { inOrg } from '../shell/org-address';
import { useVisitor } from '../shell/session';
import { Notice } from './status';
import { Caption, Note } from './text';

export function Loading(): ReactNode {
  return (
    <Stack gap="sm" p="md" role="status" aria-label="Loading" aria-busy>
      <Skeleton height={22} width="30%" />
      <Skeleton height={14} />
      <Skeleton height={14} />
      <Skeleton height={14} width="70%" />
    </Stack>
  );
}

/** Holds the place of a chart, whose library is fetched once the figures are on the page. */
export function ChartLoading(): ReactNode {
  return <Skeleton height={300} radius="md" role="status" aria-label="Loading a chart" aria-busy />;
}

export function Empty({
  icon: Icon = Inbox,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <Card py="xl">
      <Stack align="center" ta="center" gap="xs" maw={640} w="100%" mx="auto">
        <Icon size={28} color="var(--mantine-color-dimmed)" />
        <Text fw={600}>{title}</Text>
        {children}
      </Stack>
    </Card>
  );
}

export function Forbidden({ detail }: { detail?: string }): ReactNode {
  return (
    <Empty icon={Lock} title="Your role does not allow this">
      <Note>{detail} An admin of the organisation can change your role.</Note>
    </Empty>
  );
}

export function Purged(): ReactNode {
  return <Empty icon={FileX} title="An admin has purged this file" />;
}

/** A link that named no org may be into another than the one that it was opened in. */
function InOtherOrgs(): ReactNode {
  const { session } = useVisitor();
  const others = session?.orgs.filter(({ id }) => id !== session.org?.id) ?? [];
  return (
    <Group justify="center">
      {others.map(({ slug }) => (
        <Button key={slug} component="a" href={inOrg(slug)} variant="default">
          Look in {slug}
        </Button>
      ))}
    </Group>
  );
}

export function Failed({ error, retry }: { error: Error; retry: () => void }): ReactNode {
  const { status, problem } = error instanceof ApiError ? error : new ApiError(0, {});
  // Either way the whole page is about to be replaced.
  if (status === 401 || problem.code === 'org_required') return <Loading />;
  if (status === 403 && !IS_LOCAL) return <Forbidden detail={error.message} />;
  if (problem.code === 'file_purged') return <Purged />;
  if (status === 404) {
    return (
      <Empty icon={SearchX} title="Not found">
        <Note>{error.message}</Note>
        <InOtherOrgs />
      </Empty>
    );
  }
  return (
    <Empty icon={TriangleAlert} title="This could not be loaded">
      <Text size="sm" role="alert">
        {error.message} {remedyOf(problem)}
      </Text>
      {problem.request_id && <Caption>Request {problem.request_id}</Caption>}
      <Button variant="default" onClick={retry}>
        Try again
      </Button>
    </Empty>
  );
}

/** Renders a query's answer, or its loading, forbidden, not-found or error state. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (answer: T) => ReactNode;
}): ReactNode {
  const { data, error } = query;
  // A passing outage must not take away what someone is reading or typing.
  const isOutage = error instanceof ApiError && error.problem.retryable === true;
  if (error && !(isOutage && data !== undefined)) {
    return <Failed error={error} retry={() => void query.refetch()} />;
  }
  return data === undefined ? <Loading /> : children(data);
}

/** Why a write failed. */
export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <div role="alert">
      <Notice tone="bad" title={error.message}>
        {error instanceof ApiError && remedyOf(error.problem)}
      </Notice>
    </div>
  );
}
