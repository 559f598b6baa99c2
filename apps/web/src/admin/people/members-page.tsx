import { Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Member, Role } from '#protocol';
import { api, body } from '../../api/client';
import { useGet } from '../../api/queries';
import { useCan, useVisitor } from '../../shell/session';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { SearchFilter, SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { Time } from '../../ui/text';
import { type Secret, ShownOnce } from '../shown-once';
import { Invitations } from './invitations';
import { nameOf, RoleField } from './roles';

export function MembersPage(): ReactNode {
  const filters = useFilters();
  const mayManage = useCan('member:manage');
  const ownId = useVisitor().me?.member_id;
  const [link, setLink] = useState<Secret | null>(null);
  const hasNoProvider = useGet('/v1/sign-in-methods', {}).data?.oidc === null;
  const onLink = hasNoProvider ? setLink : undefined;
  return (
    <>
      <Section
        title="People"
        actions={
          <Group gap="xs">
            <SearchFilter label="Search members" />
            <SelectFilter name="role" label="Role" options={Role.options} />
          </Group>
        }
      >
        <ShownOnce secret={link} onDone={() => setLink(null)} />
        <PagedTable
          label="Members"
          path="/v1/members"
          params={{ query: { q: filters.text('q'), role: filters.choice('role', Role.options) } }}
          columns={[
            {
              title: 'Member',
              cell: (member) => (
                <Group gap="xs">
                  <b>{nameOf(member)}</b>
                  {member.email && member.name}
                  {member.id === ownId && <Status tone="info">You</Status>}
                  {!member.has_signed_in && member.id !== ownId && (
                    <Status tone="neutral">Has not signed in</Status>
                  )}
                </Group>
              ),
            },
            { title: 'Role', cell: ({ role }) => words(role) },
            { title: 'Added', cell: (member) => <Time at={member.created_at} /> },
            { ...ACTIONS, cell: (member) => <Actions member={member} onLink={onLink} /> },
          ]}
        />
      </Section>
      {mayManage && <Invitations />}
    </>
  );
}

function Actions({
  member,
  onLink,
}: {
  member: Member;
  onLink?: (link: Secret) => void;
}): ReactNode {
  const isSelf = useVisitor().me?.member_id === member.id;
  const mayChange = useCan(member.role === 'owner' ? 'owner:manage' : 'member:manage');
  const params = { path: { member: member.id } };
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      {mayChange && (
        <DialogButton label="Change role">
          <RoleDialog member={member} />
        </DialogButton>
      )}
      {mayChange && onLink && <SignInLink member={member} onMade={onLink} />}
      {(isSelf || mayChange) && (
        <ConfirmButton
          danger
          label={isSelf ? 'Leave' : 'Remove'}
          title={isSelf ? 'Leave this organisation?' : `Remove ${nameOf(member)}?`}
          action={isSelf ? 'Leave' : 'Remove member'}
          onSubmit={() =>
            isSelf
              ? api.DELETE('/v1/me/membership')
              : api.DELETE('/v1/members/{member}', { params })
          }
        >
          <Text size="sm">
            {isSelf ? 'Your' : 'Their'} sign-ins and tokens end at once, including any token that a
            pipeline uses.
          </Text>
        </ConfirmButton>
      )}
    </Group>
  );
}

function SignInLink({
  member,
  onMade,
}: {
  member: Member;
  onMade: (link: Secret) => void;
}): ReactNode {
  async function make(): Promise<void> {
    const params = { path: { member: member.id } };
    const { url } = await body(api.POST('/v1/members/{member}/sign-in-link', { params }));
    onMade({ title: `The link for ${nameOf(member)}`, text: url });
  }
  return (
    <ConfirmButton
      label="Sign-in link"
      title={`Make a sign-in link for ${nameOf(member)}?`}
      action="Make link"
      onSubmit={make}
    >
      <Text size="sm">
        Whoever opens it acts as this member, in this organisation alone. It works once, within a
        day.
      </Text>
    </ConfirmButton>
  );
}

function RoleDialog({ member }: { member: Member }): ReactNode {
  const [role, setRole] = useState(member.role);
  const params = { path: { member: member.id } };
  return (
    <FormDialog
      title={`Role of ${nameOf(member)}`}
      action="Save role"
      done="The role is changed."
      onSubmit={() => api.PATCH('/v1/members/{member}', { params, body: { role } })}
    >
      <RoleField role={role} onChange={setRole} />
    </FormDialog>
  );
}
