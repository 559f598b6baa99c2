import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Invitation, MAX_INVITATION_DAYS, type Role } from '#protocol';
import { api, body } from '../../api/client';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { useFields } from '../../ui/fields';
import { words } from '../../ui/format';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { ACTIONS } from '../../ui/table';
import { Time } from '../../ui/text';
import { lifetimeChoices } from '../lifetimes';
import { type Secret, ShownOnce } from '../shown-once';
import { RoleField } from './roles';

export function Invitations(): ReactNode {
  const [link, setLink] = useState<Secret | null>(null);
  return (
    <Section
      title="Invitations"
      about="Rookery sends no mail: you pass the link on. It works once."
      actions={
        <DialogButton primary label="Invite">
          <InviteDialog onMade={setLink} />
        </DialogButton>
      }
    >
      <ShownOnce secret={link} onDone={() => setLink(null)} />
      <PagedTable
        path="/v1/invitations"
        params={{}}
        cursorName="more"
        empty={<Empty title="No open invitations" />}
        columns={[
          { title: 'Address', cell: ({ email }) => <b>{email}</b> },
          { title: 'Role', cell: ({ role }) => words(role) },
          { title: 'Invited by', cell: (invitation) => invitation.invited_by },
          { title: 'Expires', cell: (invitation) => <Time at={invitation.expires_at} /> },
          { ...ACTIONS, cell: (row) => <Revoke {...row} /> },
        ]}
      />
    </Section>
  );
}

function Revoke({ id, email }: Invitation): ReactNode {
  const params = { path: { invitation: id } };
  return (
    <ConfirmButton
      danger
      label="Revoke"
      title={`Revoke the invitation of ${email}?`}
      action="Revoke invitation"
      onSubmit={() => api.DELETE('/v1/invitations/{invitation}', { params })}
    >
      <Text size="sm">Its link stops working.</Text>
    </ConfirmButton>
  );
}

function InviteDialog({ onMade }: { onMade: (link: Secret) => void }): ReactNode {
  const { values, field } = useFields({ email: '', days: '7' });
  const [role, setRole] = useState<Role>('member');

  async function invite(): Promise<void> {
    const invitation = { email: values.email, role, expires_in_days: Number(values.days) };
    const made = await body(api.POST('/v1/invitations', { body: invitation }));
    onMade({ title: `The link for ${made.email}`, text: made.url });
  }

  return (
    <FormDialog title="Invite someone" action="Make link" onSubmit={invite}>
      <TextInput required data-autofocus type="email" label="Email address" {...field('email')} />
      <RoleField role={role} onChange={setRole} />
      <NativeSelect
        label="Expires in"
        data={lifetimeChoices(1, 7, MAX_INVITATION_DAYS)}
        {...field('days')}
      />
    </FormDialog>
  );
}
