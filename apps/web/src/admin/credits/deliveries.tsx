import { Code, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { WebhookDelivery } from '#protocol';
import { api } from '../../api/client';
import { ConfirmButton } from '../../ui/dialogs';
import { SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { Caption, Time } from '../../ui/text';

export const DELIVERIES = '/v1/webhooks/{webhook}/deliveries';

const STATES = WebhookDelivery.shape.state.options;
const TONES = { pending: 'warn', delivered: 'good', failed: 'bad' } as const;

/** An attempt is due, so its outcome is about to be known. */
export function isBeingSent({ items }: { items: WebhookDelivery[] }): boolean {
  return items.some(
    ({ state, next_attempt_at: next }) =>
      state === 'pending' && (next === null || Date.parse(next) <= Date.now()),
  );
}

export function DeliveryState({ state, last_error: error }: WebhookDelivery): ReactNode {
  return (
    <>
      <Status tone={TONES[state]}>{words(state)}</Status>
      <Caption className="evidence">{error}</Caption>
    </>
  );
}

export function Deliveries({ webhook, url }: { webhook: string; url: string }): ReactNode {
  const state = useFilters().choice('state', STATES);
  return (
    <Section
      title="Deliveries"
      about={<span className="evidence">To {url}</span>}
      actions={<SelectFilter name="state" label="State" options={STATES} />}
    >
      <PagedTable
        path={DELIVERIES}
        params={{ path: { webhook }, query: { state } }}
        cursorName="deliveries"
        pollWhile={isBeingSent}
        empty={state ? undefined : <Empty title="Nothing has been sent" />}
        columns={[
          { title: 'Time', cell: (delivery) => <Time at={delivery.created_at} /> },
          { title: 'Event', cell: ({ type }) => <Code>{type}</Code> },
          { title: 'State', cell: (delivery) => <DeliveryState {...delivery} /> },
          { title: 'Attempts', right: true, cell: ({ attempts }) => attempts },
          { title: 'Next attempt', cell: (delivery) => <Time at={delivery.next_attempt_at} /> },
          {
            ...ACTIONS,
            cell: (row) =>
              row.state !== 'delivered' && <Retry webhook={webhook} delivery={row.id} />,
          },
        ]}
      />
    </Section>
  );
}

function Retry(path: { webhook: string; delivery: string }): ReactNode {
  return (
    <ConfirmButton
      label="Retry"
      title="Try this delivery again?"
      action="Try now"
      onSubmit={() => api.POST(`${DELIVERIES}/{delivery}/retry`, { params: { path } })}
    >
      <Text size="sm">It keeps its id, so a receiver can tell if it has had it before.</Text>
    </ConfirmButton>
  );
}
