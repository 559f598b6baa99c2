import { Card, Checkbox, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Project } from '#protocol';
import { api } from '../../api/client';
import { useWholeList } from '../../api/lists';
import { DeleteProject } from '../../lifecycle/delete-evidence';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { useFields } from '../../ui/fields';
import { words } from '../../ui/format';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { Facts, Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { ACTIONS } from '../../ui/table';
import { nameOf } from '../people/roles';
import { ForProject } from '../projects';

const MEMBER_PATH = '/v1/projects/{project}/members/{member}';

export function ProjectPage(): ReactNode {
  return (
    <ForProject>
      {(project) => (
        <>
          <Settings project={project} />
          {project.restricted && <NamedMembers project={project.id} />}
          <DeleteProject project={project} />
        </>
      )}
    </ForProject>
  );
}

function Settings({ project }: { project: Project }): ReactNode {
  const facts = {
    Name: project.name,
    Id: project.local_id,
    'Default branch': project.default_branch ?? 'As each upload reports it',
    'Seen by': project.restricted ? 'Admins, and the members named below' : 'Every member',
  };
  return (
    <Section
      title="Name and access"
      actions={
        <DialogButton label="Edit settings">
          <SettingsDialog project={project} />
        </DialogButton>
      }
    >
      <Card>
        <Facts facts={facts} />
      </Card>
    </Section>
  );
}

function SettingsDialog({ project }: { project: Project }): ReactNode {
  const { changed, field } = useFields({
    name: project.name,
    default_branch: project.default_branch ?? '',
  });
  const [restricted, setRestricted] = useState<boolean>();
  const save = (): Promise<unknown> =>
    api.PATCH('/v1/projects/{project}', {
      params: { path: { project: project.id } },
      body: {
        name: changed.name,
        default_branch: changed.default_branch === '' ? null : changed.default_branch,
        restricted: restricted === project.restricted ? undefined : restricted,
      },
    });
  return (
    <FormDialog title="Project settings" action="Save" onSubmit={save}>
      <TextInput required label="Name" {...field('name')} />
      <TextInput label="Default branch" {...field('default_branch')} />
      <Checkbox
        label="Restricted to admins and named members"
        checked={restricted ?? project.restricted}
        onChange={({ target }) => setRestricted(target.checked)}
      />
    </FormDialog>
  );
}

function NamedMembers({ project }: { project: string }): ReactNode {
  const everyone = useWholeList('/v1/members', {}).data ?? [];
  const { values, field } = useFields({ member: '' });
  const at = (member: string): { params: { path: { project: string; member: string } } } => ({
    params: { path: { project, member } },
  });
  return (
    <Section
      title="Named members"
      actions={
        <ConfirmButton
          label="Name a member"
          title="Name a member"
          action="Add"
          onSubmit={() => api.PUT(MEMBER_PATH, at(values.member))}
        >
          <NativeSelect
            required
            label="Member"
            data={['', ...everyone.map((member) => ({ value: member.id, label: nameOf(member) }))]}
            {...field('member')}
          />
        </ConfirmButton>
      }
    >
      <PagedTable
        path="/v1/projects/{project}/members"
        params={{ path: { project } }}
        empty={<Empty title="Only admins see this project" />}
        columns={[
          { title: 'Member', cell: nameOf },
          { title: 'Role', cell: ({ role }) => words(role) },
          {
            ...ACTIONS,
            cell: (member) => (
              <ConfirmButton
                danger
                label="Take off"
                title={`Take ${nameOf(member)} off?`}
                action="Take off the project"
                onSubmit={() => api.DELETE(MEMBER_PATH, at(member.id))}
              >
                <Text size="sm">They stay a member of the organisation.</Text>
              </ConfirmButton>
            ),
          },
        ]}
      />
    </Section>
  );
}
