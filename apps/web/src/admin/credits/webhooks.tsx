import { Group } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Webhook, WebhookWithSecret } from '#protocol';
import { api, body } from '../../api/client';
import { useWholeList } from '../../api/lists';
import { useGet } from '../../api/queries';
import { ConfirmButton, DialogButton } from '../../ui/dialogs';
import { useFilters } from '../../ui/filters';
import { withQuery } from '../../ui/links';
import { Section, TextLink } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { ACTIONS, DataTable } from '../../ui/table';
import { Caption } from '../../ui/text';
import { useProjectChoices } from '../projects';
import { type Secret, ShownOnce } from '../shown-once';
import { Deliveries, DELIVERIES, DeliveryState, isBeingSent } from './deliveries';
import { FORMATS, WebhookDialog } from './webhook-dialog';

type OnSecret = (made: WebhookWithSecret) => void;

export function Webhooks(): ReactNode {
  const webhooks = useWholeList('/v1/webhooks', {});
  const chosen = useFilters().text('webhook');
  const opened = webhooks.data?.find(({ id }) => id === chosen);
  const [secret, setSecret] = useState<Secret | null>(null);
  const show: OnSecret = ({ url, secret: text }) =>
    setSecret(text === null ? null : { title: `The signing secret for ${url}`, text });
  return (
    <>
      <Section
        title="Webhooks"
        about="Gate decisions, work that waits for a person and budget alerts are posted to these addresses."
        actions={
          <DialogButton primary label="Add a webhook">
            <WebhookDialog onAdded={show} />
          </DialogButton>
        }
      >
        <ShownOnce secret={secret} onDone={() => setSecret(null)} />
        <Loaded query={webhooks}>
          {(rows) => (
            <DataTable
              rows={rows}
              empty={<Empty title="No webhooks" />}
              columns={[
                { title: 'Address', cell: (webhook) => <Address {...webhook} /> },
                { title: 'Last delivery', cell: (webhook) => <LastDelivery {...webhook} /> },
                { ...ACTIONS, cell: (webhook) => <Actions {...webhook} onSecret={show} /> },
              ]}
            />
          )}
        </Loaded>
      </Section>
      {opened && <Deliveries key={opened.id} webhook={opened.id} url={opened.url} />}
    </>
  );
}

function Address({ id, url, format, events, project_ids: ids }: Webhook): ReactNode {
  const choices = useProjectChoices();
  const names = ids.map((one) => choices.find(({ value }) => value === one)?.label ?? one);
  return (
    <div className="evidence">
      <TextLink to={withQuery('/admin/alerts', { webhook: id })}>{url}</TextLink>
      <Caption>
        {FORMATS[format]} for {names.join(', ') || 'the whole org'}: {events.join(', ')}
      </Caption>
    </div>
  );
}

function LastDelivery({ id }: Webhook): ReactNode {
  const params = { path: { webhook: id }, query: { limit: 1 } };
  const last = useGet(DELIVERIES, params, { pollWhile: isBeingSent }).data?.items[0];
  return last ? <DeliveryState {...last} /> : '–';
}

function Actions({ id, url, format, onSecret }: Webhook & { onSecret: OnSecret }): ReactNode {
  const params = { path: { webhook: id } };
  const rotate = async (): Promise<void> =>
    onSecret(await body(api.POST('/v1/webhooks/{webhook}/rotate', { params })));
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      <ConfirmButton
        label="Test"
        title="Send a test event?"
        action="Send"
        onSubmit={() => api.POST('/v1/webhooks/{webhook}/test', { params })}
      >
        <span className="evidence">It goes to {url}.</span>
      </ConfirmButton>
      {format === 'signed' && (
        <ConfirmButton
          danger
          label="Rotate secret"
          title="Replace the signing secret?"
          action="Rotate"
          onSubmit={rotate}
        >
          <span className="evidence">
            From now on, {url} needs the new one to check a delivery.
          </span>
        </ConfirmButton>
      )}
      <ConfirmButton
        danger
        label="Remove"
        title="Remove this webhook?"
        action="Remove webhook"
        onSubmit={() => api.DELETE('/v1/webhooks/{webhook}', { params })}
      >
        <span className="evidence">Deliveries that {url} is still owed are dropped.</span>
      </ConfirmButton>
    </Group>
  );
}
