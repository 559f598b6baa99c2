import { Group, Stack } from '@mantine/core';
import { Equal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChangeKind, Comparison, ScenarioChange, SetupChange } from '#protocol';
import { ResultBadge } from '../evidence/badges';
import { FieldChanges } from '../evidence/document';
import { ScenarioLink } from '../evidence/scenario-link';
import { revisionOf } from '../run/run-context';
import { SelectFilter, useFilters } from '../ui/filters';
import { count, plural, words } from '../ui/format';
import { links } from '../ui/links';
import { Empty } from '../ui/states';
import { Notice, Status, type Tone } from '../ui/status';
import { DataTable } from '../ui/table';
import { Caption, Note } from '../ui/text';

const TONES: Record<ChangeKind, Tone> = {
  regressed: 'bad',
  newly_failing: 'bad',
  lost_coverage: 'warn',
  definition_changed: 'warn',
  removed: 'warn',
  still_failing: 'bad',
  added: 'info',
  fixed: 'good',
  gained_coverage: 'good',
};
const KINDS = Object.keys(TONES) as ChangeKind[];

export function ChangeBadge({ change }: { change: ChangeKind | null }): ReactNode {
  return change ? (
    <Status tone={TONES[change]}>{words(change)}</Status>
  ) : (
    <Status tone="neutral" icon={Equal}>
      Unchanged
    </Status>
  );
}

export function comparisonLink({ base, head }: Comparison, scenario?: string): string {
  return links.compare(base.id, head.id, {
    base_revision: revisionOf(base).revision,
    ...revisionOf(head),
    scenario,
  });
}

function side(result: ScenarioChange['base']): ReactNode {
  return result ? <ResultBadge result={result} /> : 'Not in the run';
}

export function Changes({ comparison }: { comparison: Comparison }): ReactNode {
  const present = KINDS.filter((kind) => comparison[kind].length > 0);
  const chosen = useFilters().choice('change', present);
  const unknown = comparison.definition_unknown.length;
  return (
    <Stack gap="sm">
      <Setup name="agent" change={comparison.agent_version} />
      <Setup name="profile" change={comparison.profile} />
      <Group gap="xs">
        {present.map((kind) => (
          <Status key={kind} tone={TONES[kind]}>
            {count(comparison[kind].length)} {words(kind).toLowerCase()}
          </Status>
        ))}
        <Status tone="neutral" icon={Equal}>
          {count(comparison.unchanged)} unchanged
        </Status>
        <Group ml="auto">
          <SelectFilter name="change" label="Change" options={present} />
        </Group>
      </Group>
      <DataTable
        label="Changes"
        rows={comparison.changes.filter(({ change }) => !chosen || change === chosen)}
        empty={<Empty icon={Equal} title="No scenario changed its outcome" />}
        columns={[
          {
            title: 'Change',
            width: 170,
            cell: (row) => (
              <>
                <ChangeBadge change={row.change} />
                {row.within_noise && <Caption>Within noise</Caption>}
              </>
            ),
          },
          {
            title: 'Scenario',
            cell: (row) => (
              <ScenarioLink {...row} to={comparisonLink(comparison, row.scenario_id)} />
            ),
          },
          { title: 'Base', width: 150, cell: (row) => side(row.base) },
          { title: 'Head', width: 150, cell: (row) => side(row.head) },
        ]}
      />
      {unknown > 0 && (
        <Note>
          {plural(unknown, 'scenario')} compared by outcome alone, because a run did not keep the
          definition.
        </Note>
      )}
    </Stack>
  );
}

function Setup({ name, change }: { name: string; change: SetupChange }): ReactNode {
  if (change.change !== 'changed') return null;
  return (
    <Notice tone="info" title={`The ${name} changed between these runs`}>
      {change.base !== change.head && (
        <p>
          From {change.base ?? 'unknown'} to {change.head ?? 'unknown'}.
        </p>
      )}
      {change.fields && <FieldChanges label={`Changes of the ${name}`} fields={change.fields} />}
    </Notice>
  );
}
