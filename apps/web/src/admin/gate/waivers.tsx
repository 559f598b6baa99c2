import { Checkbox, Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Waiver, WaiverState } from '#protocol';
import { api } from '../../api/client';
import { useWholeList } from '../../api/lists';
import { useGet } from '../../api/queries';
import { useCan } from '../../shell/session';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { useFields } from '../../ui/fields';
import { distinct, SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { NativeSelect, Textarea, TextInput } from '../../ui/inputs';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { Evidence, Time } from '../../ui/text';
import { lifetimeChoices, useExpiry } from '../lifetimes';

/** No agent's id has a slash. */
const RECEIPTS = '/receipts';

export function Waivers({ project }: { project: string }): ReactNode {
  const mayManage = useCan('gate:manage');
  const state = useFilters().choice('state', WaiverState.options);
  return (
    <Section
      title="Waivers"
      about="A waived scenario does not block a release until its waiver ends."
      actions={
        <Group gap="xs">
          <SelectFilter name="state" label="State" options={WaiverState.options} />
          {mayManage && (
            <DialogButton primary label="Waive a scenario">
              <WaiverDialog project={project} />
            </DialogButton>
          )}
        </Group>
      }
    >
      <PagedTable
        path="/v1/projects/{project}/waivers"
        params={{ path: { project }, query: { state } }}
        empty={state ? undefined : <Empty title="No waivers" />}
        columns={[
          { title: 'Scenario', cell: (waiver) => <b>{waiver.scenario_id}</b> },
          { title: 'Of', cell: ({ agent }) => agent ?? 'Receipts' },
          { title: 'State', cell: (waiver) => <State {...waiver} /> },
          { title: 'Reason', cell: ({ reason }) => <Evidence text={reason} /> },
          { title: 'Approver', cell: ({ approver }) => approver.name },
          { title: 'Ends', cell: (waiver) => <Time at={waiver.revoked_at ?? waiver.expires_at} /> },
          {
            ...ACTIONS,
            cell: (waiver) =>
              mayManage && waiver.state === 'active' && <Revoke project={project} {...waiver} />,
          },
        ]}
      />
    </Section>
  );
}

function State({ state, covers_compromise }: Waiver): ReactNode {
  return (
    <Group gap={4}>
      <Status tone={state === 'active' ? 'info' : 'neutral'}>{words(state)}</Status>
      {covers_compromise && <Status tone="warn">Covers a compromise</Status>}
    </Group>
  );
}

function Revoke({ project, id, scenario_id }: Waiver & { project: string }): ReactNode {
  const params = { path: { project, waiver: id } };
  return (
    <ConfirmButton
      danger
      label="Revoke"
      title={`Revoke the waiver of ${scenario_id}?`}
      action="Revoke waiver"
      onSubmit={() => api.DELETE('/v1/projects/{project}/waivers/{waiver}', { params })}
    >
      <Text size="sm">The scenario counts again from the next decision on.</Text>
    </ConfirmButton>
  );
}

function useScenarioIds(project: string, agent: string): string[] {
  const defined = useWholeList(
    '/v1/projects/{project}/agents/{agent}/scenarios',
    { path: { project, agent } },
    { enabled: agent !== '' && agent !== RECEIPTS },
  );
  // Imported results have no definitions, so the latest runs name them.
  const tried = useGet(
    '/v1/projects/{project}/agents/{agent}/grid',
    { path: { project, agent }, query: { runs: 5 } },
    { enabled: agent !== '' && agent !== RECEIPTS },
  );
  const receipts = useGet(
    '/v1/projects/{project}/receipts',
    { path: { project }, query: {} },
    { enabled: agent === RECEIPTS },
  );
  return agent === RECEIPTS
    ? distinct(receipts.data?.items.map(({ scenario }) => scenario))
    : distinct([
        ...(defined.data ?? []).map(({ local_id: id }) => id),
        ...(tried.data?.items ?? []).map(({ scenario_id: id }) => id),
      ]);
}

function WaiverDialog({ project }: { project: string }): ReactNode {
  const path = { project };
  const agents = useWholeList('/v1/projects/{project}/agents', { path }).data ?? [];
  const { values, field } = useFields({ agent: '', scenario_id: '', reason: '', days: '7' });
  const [coversCompromise, setCoversCompromise] = useState(false);
  const scenarios = useScenarioIds(project, values.agent);
  const expiry = useExpiry(values.days);
  const waive = (): Promise<unknown> =>
    api.POST('/v1/projects/{project}/waivers', {
      params: { path },
      body: {
        agent: values.agent === RECEIPTS ? null : values.agent,
        scenario_id: values.scenario_id,
        reason: values.reason,
        expires_at: expiry,
        covers_compromise: coversCompromise,
      },
    });
  return (
    <FormDialog title="Waive a scenario" action="Waive" onSubmit={waive}>
      <NativeSelect
        required
        label="Agent"
        data={[
          '',
          ...agents.map(({ local_id }) => local_id),
          { value: RECEIPTS, label: 'Receipts' },
        ]}
        {...field('agent')}
      />
      <TextInput required label="Scenario" offered={scenarios} {...field('scenario_id')} />
      <Textarea required label="Reason" {...field('reason')} />
      <NativeSelect label="Ends in" data={lifetimeChoices(1, 7, 14, 30, 90)} {...field('days')} />
      <Checkbox
        label="Even if the agent was compromised"
        checked={coversCompromise}
        onChange={({ target }) => setCoversCompromise(target.checked)}
      />
    </FormDialog>
  );
}
