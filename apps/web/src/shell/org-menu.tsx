import { Button, Group, Menu, Text } from '@mantine/core';
import { Building2, Check, ChevronsUpDown, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { BrowserSession } from '#protocol';
import { api } from '../api/client';
import { CloseDialog, FormDialog } from '../ui/dialogs';
import { TextInput } from '../ui/inputs';
import { Page } from '../ui/page';
import { Empty } from '../ui/states';
import { Caption, Note } from '../ui/text';
import { reportFailure } from './account-menu';
import { inOrg, orgHere } from './org-address';
import { enterOrg } from './session-provider';

async function enter(org: string): Promise<void> {
  await enterOrg(org);
  location.assign(inOrg(org, '/'));
}

function whyNoOrg({ orgs }: BrowserSession): string {
  const named = orgHere();
  if (named !== null) return `You are not a member of ${named}, or no longer`;
  return orgs.length > 0 ? 'Choose an organisation' : 'You are in no organisation yet';
}

export function OrgMenu({ session }: { session: BrowserSession }): ReactNode {
  const [creating, setCreating] = useState(false);
  return (
    <>
      <Menu position="bottom-start">
        <Menu.Target>
          <Button
            variant="subtle"
            color="gray"
            c="inherit"
            px={8}
            maw={200}
            aria-label={`Organisation: ${session.org?.slug ?? ''}`}
            rightSection={<ChevronsUpDown size={14} />}
          >
            {session.org?.slug}
          </Button>
        </Menu.Target>
        <Menu.Dropdown miw={220}>
          <Menu.Label>Organisations</Menu.Label>
          {session.orgs.map((org) => (
            <Menu.Item
              key={org.id}
              onClick={() => void enter(org.slug).catch(reportFailure)}
              leftSection={
                org.id === session.org?.id ? <Check size={16} /> : <Building2 size={16} />
              }
              rightSection={<Caption span>{org.role}</Caption>}
            >
              {org.slug}
            </Menu.Item>
          ))}
          {session.can_create_org && (
            <Menu.Item leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
              New organisation
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {creating && <NewOrg onClose={() => setCreating(false)} />}
    </>
  );
}

export function NoOrg({ session }: { session: BrowserSession }): ReactNode {
  const [creating, setCreating] = useState(false);
  return (
    <Page title="Welcome to Rookery">
      <Empty icon={Building2} title={whyNoOrg(session)}>
        <Note>
          To join your team, open an invitation from one of its admins.
          {session.person.email === null &&
            ' If you were added by your address, open your sign-in link: your identity provider confirmed no address.'}
        </Note>
        <Group>
          {session.orgs.map((org) => (
            <Button
              key={org.id}
              variant="default"
              onClick={() => void enter(org.slug).catch(reportFailure)}
            >
              {org.slug}
            </Button>
          ))}
          {session.can_create_org && (
            <Button onClick={() => setCreating(true)}>New organisation</Button>
          )}
        </Group>
      </Empty>
      {creating && <NewOrg onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NewOrg({ onClose }: { onClose: () => void }): ReactNode {
  const [slug, setSlug] = useState('');
  async function create(): Promise<void> {
    await api.POST('/v1/orgs', { body: { slug } });
    await enter(slug);
  }
  return (
    <CloseDialog value={onClose}>
      <FormDialog title="New organisation" action="Create" onSubmit={create}>
        <TextInput
          name="slug"
          label="Short name"
          description="Lower-case letters, digits and hyphens"
          required
          data-autofocus
          value={slug}
          onChange={(event) => setSlug(event.target.value.trim())}
        />
        <Text size="sm">It starts with no credits. The server's operator grants them.</Text>
      </FormDialog>
    </CloseDialog>
  );
}
