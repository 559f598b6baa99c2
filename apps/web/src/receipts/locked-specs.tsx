import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client';
import { useCan } from '../shell/session';
import { ConfirmButton, DialogButton, FormDialog } from '../ui/dialogs';
import { Section } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Empty } from '../ui/states';
import { ACTIONS } from '../ui/table';
import { Time } from '../ui/text';
import { JsonPicker } from './json-picker';
import { Digest } from './labels';

const SPECS = '/v1/projects/{project}/locked-specs';

export function LockedSpecs({ project }: { project: string }): ReactNode {
  const mayManage = useCan('gate:manage');
  return (
    <Section
      title="Locked specs"
      about="Receipts are graded by these too, so weakening a world's checks gains nothing."
      actions={
        mayManage && (
          <DialogButton label="Lock a spec">
            <LockDialog project={project} />
          </DialogButton>
        )
      }
    >
      <PagedTable
        path={SPECS}
        params={{ path: { project } }}
        cursorName="specs"
        empty={<Empty title="No spec is locked" />}
        columns={[
          { title: 'Name', cell: ({ name }) => <b className="evidence">{name}</b> },
          { title: 'Checks', cell: ({ checks }) => checks },
          { title: 'Digest', cell: (spec) => <Digest of={spec.spec_digest} /> },
          { title: 'Locked by', cell: (spec) => spec.locked_by.name },
          { title: 'Locked', cell: (spec) => <Time at={spec.locked_at} /> },
          { ...ACTIONS, cell: ({ name }) => mayManage && <Unlock project={project} spec={name} /> },
        ]}
      />
    </Section>
  );
}

function LockDialog({ project }: { project: string }): ReactNode {
  const [file, setFile] = useState<File | null>(null);
  const lock = async (): Promise<unknown> =>
    api.POST(SPECS, { params: { path: { project } }, body: { text: (await file?.text()) ?? '' } });
  return (
    <FormDialog
      title="Lock a spec"
      action="Lock"
      done="The spec is locked."
      disabled={file === null}
      onSubmit={lock}
    >
      <JsonPicker label="World or regression" example="agenttwin.world.json" onChange={setFile} />
      <Text size="sm">
        It replaces a lock of the same name, and the receipts that it covers are graded again.
      </Text>
    </FormDialog>
  );
}

function Unlock(path: { project: string; spec: string }): ReactNode {
  return (
    <ConfirmButton
      danger
      label="Unlock"
      title={`Unlock ${path.spec}?`}
      action="Unlock spec"
      done="The spec is unlocked."
      onSubmit={() => api.DELETE(`${SPECS}/{spec}`, { params: { path } })}
    >
      <Text size="sm">The receipts that it covers are graded again, without its checks.</Text>
    </ConfirmButton>
  );
}
