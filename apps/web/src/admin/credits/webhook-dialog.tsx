import { Checkbox, MultiSelect, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { WebhookEventType, WebhookFormat, type WebhookWithSecret } from '#protocol';
import { api, body } from '../../api/client';
import { FormDialog } from '../../ui/dialogs';
import { FieldError, useFields } from '../../ui/fields';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { useProjectChoices } from '../projects';

export const FORMATS: Record<WebhookFormat, string> = {
  signed: 'Signed JSON',
  slack: 'Slack message',
};

const EVENTS: Record<WebhookEventType, string> = {
  'gate.blocked': 'The gate blocks',
  'gate.passed': 'The gate passes',
  'gate.partial': 'A part of the suite passes',
  'regression.found': 'The default branch regresses',
  'review.needed': 'A result waits for a review',
  'retirement.needed': 'A removed scenario waits to be retired',
  'budget.threshold': 'Spending reaches a threshold',
  'budget.exhausted': 'A budget refuses a call',
  'credits.exhausted': 'The balance refuses a call',
};

export function WebhookDialog(props: { onAdded: (made: WebhookWithSecret) => void }): ReactNode {
  const { values, field } = useFields({ url: '', format: '' });
  const [events, setEvents] = useState<string[]>(WebhookEventType.options);
  const [projects, setProjects] = useState<string[]>([]);
  const add = async (): Promise<void> => {
    if (events.length === 0) throw new FieldError('events', 'choose at least one');
    const webhook = {
      url: values.url,
      format: WebhookFormat.safeParse(values.format).data,
      events: WebhookEventType.options.filter((type) => events.includes(type)),
      projects: projects.length > 0 ? projects : undefined,
    };
    props.onAdded(await body(api.POST('/v1/webhooks', { body: webhook })));
  };
  return (
    <FormDialog title="Add a webhook" action="Add" onSubmit={add}>
      <TextInput
        required
        data-autofocus
        type="url"
        autoComplete="off"
        label="Address"
        {...field('url')}
      />
      <NativeSelect
        label="Format"
        data={[
          { value: '', label: "Slack message for Slack's own URLs, else signed JSON" },
          ...WebhookFormat.options.map((value) => ({ value, label: FORMATS[value] })),
        ]}
        {...field('format')}
      />
      <MultiSelect
        searchable
        label="Projects"
        description="With none chosen, every project that is not restricted."
        nothingFoundMessage="No such project"
        data={useProjectChoices()}
        value={projects}
        onChange={setProjects}
      />
      <Checkbox.Group label="Events" value={events} onChange={setEvents}>
        <Stack gap={6} mt={6}>
          {WebhookEventType.options.map((type) => (
            <Checkbox key={type} value={type} label={EVENTS[type]} description={type} />
          ))}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}
