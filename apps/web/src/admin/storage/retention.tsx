import { Card, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { MAX_RETENTION_DAYS, type Retention } from '#protocol';
import { api, body } from '../../api/client';
import { useGet } from '../../api/queries';
import { useCan } from '../../shell/session';
import { DialogButton, FormDialog } from '../../ui/dialogs';
import { count, plural } from '../../ui/format';
import { TextInput } from '../../ui/inputs';
import { Facts, Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { Notice } from '../../ui/status';

const RETENTION = '/v1/projects/{project}/retention';
const TYPING_PAUSE_MS = 300;

function describe({ runs, receipts }: Retention['expired']): string {
  return `${plural(runs, 'run')} and ${plural(receipts, 'receipt')}`;
}

export function RetentionSection({ project }: { project: string }): ReactNode {
  const retention = useGet(RETENTION, { path: { project } });
  const saved = retention.data;
  const change = saved && (
    <DialogButton label="Change retention">
      <RetentionDialog project={project} days={saved.days} />
    </DialogButton>
  );
  return (
    <Section
      title="Retention"
      about="Baselines and reviewed evidence never expire. A signed decision outlives its evidence."
      actions={useCan('evidence:delete') && change}
    >
      <Loaded query={retention}>
        {({ days, expired, spared, spares_gated: sparesGated }) => (
          <Card>
            <Facts
              facts={{
                'Runs and receipts':
                  days === null
                    ? 'Kept for ever'
                    : `Kept ${plural(days, 'day')} after their upload`,
                'Due to be deleted': days !== null && describe(expired),
                'Old, but pinned': days !== null && describe(spared),
                'Evidence with a gate decision':
                  sparesGated && 'Spared, until the retention is saved again',
              }}
            />
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

/** Null for ever; undefined when the text is no number of days. */
function readDays(text: string): number | null | undefined {
  if (text === '') return null;
  return /^[1-9]\d*$/.test(text) && Number(text) <= MAX_RETENTION_DAYS ? Number(text) : undefined;
}

function RetentionDialog({
  project,
  days: saved,
}: {
  project: string;
  days: number | null;
}): ReactNode {
  const [text, setText] = useState(String(saved ?? ''));
  const days = readDays(text.trim());
  const [paused] = useDebouncedValue(days, TYPING_PAUSE_MS);
  const send = (dryRun: boolean): Promise<Retention> =>
    body(
      api.PUT(RETENTION, {
        params: { path: { project } },
        body: { days: days ?? null, dry_run: dryRun },
      }),
    );
  const preview = useQuery({
    queryKey: ['retention', project, days],
    enabled: typeof days === 'number' && days === paused,
    gcTime: 0,
    queryFn: () => send(true),
  });
  return (
    <FormDialog
      title="Retention"
      action="Save retention"
      done="The retention is saved."
      // Nobody sets a limit without having been told what it deletes.
      disabled={days !== null && !preview.data}
      onSubmit={() => send(false)}
    >
      <TextInput
        data-autofocus
        inputMode="numeric"
        label="Days to keep runs and receipts"
        description="Empty keeps them for ever."
        error={days === undefined && `Give a whole number from 1 to ${count(MAX_RETENTION_DAYS)}.`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {typeof days === 'number' && (
        <Loaded query={preview}>{(effect) => <Effect {...effect} />}</Loaded>
      )}
    </FormDialog>
  );
}

function Effect({ expired, spared }: Retention): ReactNode {
  if (expired.runs + expired.receipts === 0) {
    return <Text size="sm">Nothing that is stored now would be deleted yet.</Text>;
  }
  return (
    <Notice tone="warn" title={`${describe(expired)} would be deleted`}>
      That happens in a day, or when you collect. Pins spare {describe(spared)}.
    </Notice>
  );
}
