import { Checkbox, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Purged, PurgeReach } from '#protocol';
import { api, body } from '../api/client';
import { forgetFiles } from '../files/use-file';
import { useCan } from '../shell/session';
import { DialogButton, FormDialog } from '../ui/dialogs';
import { useFields } from '../ui/fields';
import { plural } from '../ui/format';
import { TextInput } from '../ui/inputs';
import { Loaded } from '../ui/states';
import { Notice } from '../ui/status';

interface StoredFile {
  project: string;
  tree: string;
  path: string;
}

function purge(
  { project, tree, path }: StoredFile,
  request: { reason: string; dry_run?: boolean; force?: boolean },
): Promise<Purged> {
  const params = { path: { project } };
  return body(
    api.POST('/v1/projects/{project}/purges', { params, body: { tree, path, ...request } }),
  );
}

export function PurgeButton(file: StoredFile): ReactNode {
  if (!useCan('evidence:delete')) return null;
  return (
    <DialogButton label="Purge…">
      <PurgeDialog file={file} />
    </DialogButton>
  );
}

function PurgeDialog({ file }: { file: StoredFile }): ReactNode {
  const { values, field } = useFields({ reason: '' });
  const [force, setForce] = useState(false);
  const preview = useQuery({
    queryKey: ['purge', file],
    staleTime: 'static',
    gcTime: 0,
    queryFn: async () => (await purge(file, { reason: 'A preview', dry_run: true })).reach,
  });
  const losses = preview.data ? describeLosses(preview.data) : '';

  async function submit(): Promise<void> {
    await purge(file, { reason: values.reason, force });
    await forgetFiles();
  }

  return (
    <FormDialog
      danger
      title={`Purge ${file.path}?`}
      action="Purge for good"
      done="The file is purged. Revoke whatever leaked."
      disabled={!preview.data || (losses !== '' && !force)}
      onSubmit={submit}
    >
      <Loaded query={preview}>{(reach) => <AffectedFiles {...reach} />}</Loaded>
      <TextInput
        required
        data-autofocus
        label="Reason"
        description="Every reader of the project sees it, so never give the secret itself."
        {...field('reason')}
      />
      {losses && (
        <Notice tone="warn" title={losses}>
          <Checkbox
            mt={6}
            label="Purge it all the same"
            checked={force}
            onChange={({ target }) => setForce(target.checked)}
          />
        </Notice>
      )}
    </FormDialog>
  );
}

function AffectedFiles({ copies, runs, versions, receipts }: PurgeReach): ReactNode {
  return (
    <Text size="sm">
      Its content leaves {plural(copies, 'file')}, in {plural(runs, 'run')},{' '}
      {plural(versions, 'version')} and {plural(receipts, 'receipt')}. Those runs and receipts can
      never pass the gate again. Other files that quote it are not searched.
    </Text>
  );
}

function describeLosses({ baselines, other_files: others }: PurgeReach): string {
  return [
    baselines.length > 0 && `${plural(baselines.length, 'baseline')} would be lost.`,
    others > 0 && `${plural(others, 'other file')} would be lost, for sharing bytes with it.`,
  ]
    .filter(Boolean)
    .join(' ');
}
