import { Text, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Decision, groupBy } from '#protocol';
import { api } from '../api/client';
import { useWholeList } from '../api/lists';
import { useCan } from '../shell/session';
import { DialogButton, FormDialog } from '../ui/dialogs';
import { useFields } from '../ui/fields';
import { plural } from '../ui/format';

interface Removed {
  agent: string;
  id: string;
}

/** For the scenarios that block a decision because its commit deletes or excludes them. */
export function RetireButton({ decision }: { decision: Decision }): ReactNode {
  const mayManage = useCan('gate:manage');
  const removed = decision.reasons.flatMap(({ code, agent, scenario_id: id }) =>
    code === 'scenario_removed' && agent !== undefined && id !== null ? { agent, id } : [],
  );
  return mayManage && removed.length > 0 && <Retire decision={decision} removed={removed} />;
}

function Retire({ decision, removed }: { decision: Decision; removed: Removed[] }): ReactNode {
  const project = decision.project_id;
  const all = useWholeList('/v1/projects/{project}/retirements', { path: { project } }).data ?? [];
  const since = all.filter(({ created_at: at }) => at > decision.decided_at);
  const left = removed.filter(
    ({ agent, id }) => !since.some((one) => one.agent === agent && one.scenario_id === id),
  );
  if (left.length === 0) return <Text size="sm">Retired since. Ask the gate again.</Text>;
  return (
    <DialogButton primary label={`Retire ${plural(left.length, 'scenario')}`}>
      <RetireDialog project={project} removed={left} />
    </DialogButton>
  );
}

function RetireDialog({ project, removed }: { project: string; removed: Removed[] }): ReactNode {
  const { values, field } = useFields({ reason: '' });
  const byAgent = [...groupBy(removed, ({ agent }) => agent)].map(([agent, all]) => ({
    agent,
    scenario_ids: all.map(({ id }) => id),
  }));
  const retire = (): Promise<unknown> =>
    Promise.all(
      byAgent.map((scenarios) =>
        api.POST('/v1/projects/{project}/retirements', {
          params: { path: { project } },
          body: { ...scenarios, reason: values.reason },
        }),
      ),
    );
  return (
    <FormDialog title="Retire scenarios" action="Retire" onSubmit={retire}>
      <Text size="sm">From the next decision on, a commit may delete or exclude these.</Text>
      {byAgent.map(({ agent, scenario_ids: ids }) => (
        <Text key={agent} size="sm">
          <b>{agent}</b>: {ids.join(', ')}
        </Text>
      ))}
      <Textarea required label="Reason" {...field('reason')} />
    </FormDialog>
  );
}
