import { Card, Group, Stack } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import type { FixDecision, HostedComparison, HostedReceipt } from '#protocol';
import { diffCollections, type Receipt } from '#twin';
import { api } from '../api/client';
import { useGet } from '../api/queries';
import { useCan } from '../shell/session';
import { useCrumbs } from '../start/project-frame';
import { ConfirmButton } from '../ui/dialogs';
import { useFields } from '../ui/fields';
import { useFilters, usePathParam } from '../ui/filters';
import { words } from '../ui/format';
import { Textarea } from '../ui/inputs';
import { links } from '../ui/links';
import { Page, TextLink } from '../ui/page';
import { Loaded } from '../ui/states';
import { Notice } from '../ui/status';
import { Caption, Evidence, Time } from '../ui/text';
import { Attribution, CheckPairs, Differences } from './evidence/differences';
import { Mark, receiptsLink, SelfReview, toneOf } from './labels';
import { useOpened } from './use-opened';

export function ComparisonPage(): ReactNode {
  const path = { receipt: usePathParam('receipt') };
  const query = { before: useFilters().text('before') ?? '' };
  return (
    <Loaded query={useGet('/v1/receipts/{receipt}/comparison', { path, query })}>
      {(pair) => <Comparison key={pair.before.id + pair.after.id} pair={pair} />}
    </Loaded>
  );
}

function Comparison({ pair }: { pair: HostedComparison }): ReactNode {
  const { before, after, review } = pair;
  const project = after.project_id;
  const [earlier, later] = [useReceiptFile(before.id), useReceiptFile(after.id)];
  const timelines = {
    before: earlier.receipt?.events ?? { instead: earlier.waiting },
    after: later.receipt?.events ?? { instead: later.waiting },
  };
  // The API gives a 19-digit id as text. The files tell it from one that really was text.
  const differences = useMemo(() => {
    if (!pair.differences || !earlier.receipt || !later.receipt) return pair.differences;
    const collections = diffCollections(earlier.receipt.state.final, later.receipt.state.final);
    return { ...pair.differences, collections };
  }, [pair.differences, earlier.receipt, later.receipt]);
  return (
    <Page
      title="Before and after"
      crumbs={[...useCrumbs(project), { label: 'Receipts', to: receiptsLink(project) }]}
      actions={
        useCan('review:write') && (
          <>
            <Review pair={pair} decision="rejected" />
            {pair.attributable && <Review pair={pair} decision="approved" />}
          </>
        )
      }
    >
      <Stack gap="xl">
        <Stack gap="xs">
          <Attribution {...pair} />
          {review && (
            <Notice
              tone={toneOf(review.decision)}
              title={
                <>
                  {words(review.decision)} by {review.reviewer.name},{' '}
                  <Time at={review.created_at} /> <SelfReview review={review} />
                </>
              }
            >
              <Evidence text={review.note} />
            </Notice>
          )}
          <div className="columns">
            <Side title="Before" receipt={before} />
            <Side title="After" receipt={after} />
          </div>
        </Stack>
        {pair.locked_checks.length > 0 && (
          <CheckPairs title="Checks of the locked spec" checks={pair.locked_checks} />
        )}
        {differences && <Differences differences={differences} timelines={timelines} />}
      </Stack>
    </Page>
  );
}

function useReceiptFile(receipt: string): { receipt?: Receipt; waiting: ReactNode } {
  const detail = useGet('/v1/receipts/{receipt}', { path: { receipt } });
  const opened = useOpened(detail.data);
  const waiting = (
    <Loaded query={detail}>{() => <Loaded query={opened}>{() => null}</Loaded>}</Loaded>
  );
  return { receipt: opened.data?.receipt, waiting };
}

function Side({ title, receipt }: { title: string; receipt: HostedReceipt }): ReactNode {
  return (
    <Card padding="sm" role="group" aria-label={title}>
      <Caption fw={600}>{title}</Caption>
      <Group gap="xs" my={4}>
        <TextLink to={links.receipt(receipt.id)}>{receipt.local_id}</TextLink>
        <Mark is={receipt.result} />
        <Mark is={receipt.verification} />
      </Group>
      <Caption>
        {receipt.scenario}, recorded <Time at={receipt.started_at} />, uploaded by{' '}
        {receipt.uploaded_by.name}
      </Caption>
    </Card>
  );
}

function Review({
  pair: { before, after },
  decision,
}: {
  pair: HostedComparison;
  decision: FixDecision;
}): ReactNode {
  const { values, field } = useFields({ note: '' });
  const approves = decision === 'approved';
  const verb = approves ? 'Approve' : 'Reject';
  const send = (): Promise<unknown> =>
    api.POST('/v1/receipts/{receipt}/reviews', {
      params: { path: { receipt: after.id } },
      body: {
        before: before.id,
        before_digest: before.tree,
        after_digest: after.tree,
        decision,
        note: values.note,
      },
    });
  return (
    <ConfirmButton
      primary={approves}
      danger={!approves}
      label={verb}
      title={`${verb} this fix?`}
      action={`${verb} fix`}
      onSubmit={send}
    >
      <Textarea
        required
        data-autofocus
        label="Note"
        description="The review is bound to these two receipts, and is kept in the audit log."
        {...field('note')}
      />
    </ConfirmButton>
  );
}
