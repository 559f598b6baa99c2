import { Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { DEFAULT_SCOPES, DEFAULT_TOKEN_DAYS, type Token, TokenState } from '#protocol';
import { api, body } from '../../api/client';
import { useCan } from '../../shell/session';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { useFields } from '../../ui/fields';
import { SearchFilter, SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { Caption, Time } from '../../ui/text';
import { lifetimeChoices, useExpiry } from '../lifetimes';
import { type Secret, ShownOnce } from '../shown-once';
import { checkGrant, describeProjects, type Grant, GrantFields, Scopes } from './grant';

export function TokensPage(): ReactNode {
  const filters = useFilters();
  const query = { q: filters.text('q'), state: filters.choice('state', TokenState.options) };
  const mayCreate = useCan('token:create');
  const [secret, setSecret] = useState<Secret | null>(null);
  return (
    <Section
      title={useCan('token:manage') ? "Everyone's tokens" : 'Your tokens'}
      about="For scripts and pipelines, as ROOKERY_TOKEN. A token never outranks its maker."
      actions={
        <Group gap="xs">
          <SearchFilter label="Search tokens" />
          <SelectFilter name="state" label="State" options={TokenState.options} />
          {mayCreate && (
            <DialogButton primary label="New token">
              <TokenDialog onMade={setSecret} />
            </DialogButton>
          )}
        </Group>
      }
    >
      <ShownOnce secret={secret} onDone={() => setSecret(null)} />
      <PagedTable
        label="Tokens"
        path="/v1/tokens"
        params={{ query }}
        empty={(query.q ?? query.state) ? undefined : <Empty title="No tokens yet" />}
        columns={[
          { title: 'Token', cell: (token) => <Name {...token} /> },
          {
            title: 'State',
            cell: ({ state }) => (
              <Status tone={state === 'active' ? 'good' : 'neutral'}>{words(state)}</Status>
            ),
          },
          { title: 'Projects', cell: ({ projects }) => describeProjects(projects) },
          {
            title: 'Permissions',
            cell: ({ kind, scopes }) =>
              kind === 'personal' ? 'Those of its member' : <Scopes scopes={scopes} />,
          },
          { title: 'Last used', cell: (token) => <Time at={token.last_used_at} /> },
          {
            title: 'Expires',
            cell: ({ expires_at }) => (expires_at ? <Time at={expires_at} /> : 'Never'),
          },
          { ...ACTIONS, cell: (row) => <Revoke {...row} /> },
        ]}
      />
    </Section>
  );
}

function Name({ name, hint, maker }: Token): ReactNode {
  return (
    <>
      <b className="evidence">{name}</b>
      <Caption>
        {hint} by {maker.name}
      </Caption>
    </>
  );
}

function Revoke({ id, name, state }: Token): ReactNode {
  if (state !== 'active') return null;
  return (
    <ConfirmButton
      danger
      label="Revoke"
      title={`Revoke ${name}?`}
      action="Revoke token"
      done="The token is revoked."
      onSubmit={() => api.DELETE('/v1/tokens/{token}', { params: { path: { token: id } } })}
    >
      <Text size="sm">Whatever uses it is refused from now on. This cannot be undone.</Text>
    </ConfirmButton>
  );
}

function TokenDialog({ onMade }: { onMade: (secret: Secret) => void }): ReactNode {
  const { values, field } = useFields({ name: '', days: String(DEFAULT_TOKEN_DAYS) });
  const expiry = useExpiry(values.days);
  const [grant, setGrant] = useState<Grant>({ projects: [], scopes: DEFAULT_SCOPES });

  async function create(): Promise<void> {
    checkGrant(grant);
    const token = {
      name: values.name,
      projects: grant.projects ?? undefined,
      all_projects: grant.projects === null,
      scopes: grant.scopes,
      expires_at: expiry,
    };
    const made = await body(api.POST('/v1/tokens', { body: token }));
    onMade({ title: `The secret of ${made.name}`, text: made.secret });
  }

  return (
    <FormDialog title="New token" action="Create token" onSubmit={create}>
      <TextInput required data-autofocus label="Name" {...field('name')} />
      <GrantFields offerAll grant={grant} onChange={setGrant} />
      <NativeSelect
        label="Expires in"
        data={lifetimeChoices(1, 7, 30, DEFAULT_TOKEN_DAYS, 365)}
        {...field('days')}
      />
    </FormDialog>
  );
}
