import { Group, Text } from '@mantine/core';
import { Globe, Terminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SignIn } from '#protocol';
import { api } from '../../api/client';
import { useCan } from '../../shell/session';
import { ConfirmButton } from '../../ui/dialogs';
import { FlagFilter, useFilters } from '../../ui/filters';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { Caption, Time } from '../../ui/text';

export function SignInsPage(): ReactNode {
  const maySeeAll = useCan('token:manage');
  const all = useFilters().choice('all', maySeeAll ? ['true'] : []);
  return (
    <Section
      title="Browsers and CLIs"
      about="End any that you do not recognise."
      actions={maySeeAll && <FlagFilter name="all" label="Everyone's" />}
    >
      <PagedTable
        label="Sign-ins"
        path="/v1/sign-ins"
        params={{ query: { all } }}
        columns={[
          { title: 'Device', width: '30%', cell: (signIn) => <Device {...signIn} /> },
          { title: 'Member', cell: ({ member }) => member.email },
          { title: 'From', cell: ({ address }) => address },
          { title: 'Last used', cell: (signIn) => <Time at={signIn.last_used_at} /> },
          { title: 'Expires', cell: (signIn) => <Time at={signIn.expires_at} /> },
          { ...ACTIONS, cell: (row) => <End {...row} /> },
        ]}
      />
    </Section>
  );
}

function Device({ kind, device, current }: SignIn): ReactNode {
  return (
    <>
      <Group gap="xs">
        <Status tone="neutral" icon={kind === 'cli' ? Terminal : Globe}>
          {kind === 'cli' ? 'CLI' : 'Browser'}
        </Status>
        {current && <Status tone="info">This one</Status>}
      </Group>
      <Caption maw={420} mt={4} className="evidence">
        {device}
      </Caption>
    </>
  );
}

function End({ id, current }: SignIn): ReactNode {
  return (
    <ConfirmButton
      danger
      label="End"
      title="End this sign-in?"
      action="End sign-in"
      onSubmit={() => api.DELETE('/v1/sign-ins/{sign_in}', { params: { path: { sign_in: id } } })}
    >
      <Text size="sm">{current ? 'You' : 'That device'} will have to sign in again.</Text>
    </ConfirmButton>
  );
}
