import { Button, Card, Group, Stack, Text } from '@mantine/core';
import { FileX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FileEntry, Run } from '#protocol';
import { useGet } from '../api/queries';
import { PurgeButton } from '../lifecycle/purge-button';
import { apiLink } from '../shell/org-address';
import { useFilters } from '../ui/filters';
import { Empty, Loaded, Purged } from '../ui/states';
import { Status } from '../ui/status';
import { Caption } from '../ui/text';
import { CitedExcerpt, QuoteExcerpt } from './excerpt';
import { FileDownload } from './file-download';
import { TextParts } from './text-parts';
import { useIsPurged } from './use-file';
import prettyBytes from 'pretty-bytes';

/** SVG can hold script, so it is shown as its source, like HTML. */
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

/** For `filters.set`: forgets the place in the file that was open. */
export const FROM_THE_START = { quote: null, bytes: null, part: null };

interface FileViewProps {
  file: FileEntry;
  /** The name of its part in the URL, for a second file on one page. */
  partName?: string;
  actions?: ReactNode;
}

export function FileView({ file, partName, actions }: FileViewProps): ReactNode {
  const isPurged = useIsPurged(file);
  return (
    <Card padding="sm" role="group" aria-label={file.path}>
      <Stack gap="xs">
        <Group gap="xs">
          <Text size="sm" ff="monospace" className="evidence">
            {file.path}
          </Text>
          <Caption>{prettyBytes(file.size)}</Caption>
          {file.redacted && <Status tone="info">Secrets redacted</Status>}
          <FileDownload file={file} />
          {!isPurged && actions}
        </Group>
        {isPurged ? <Purged /> : <Content key={file.url} file={file} partName={partName} />}
      </Stack>
    </Card>
  );
}

function Content({ file, partName }: FileViewProps): ReactNode {
  const filters = useFilters();
  if (IMAGE.test(file.path)) {
    return <img className="artefact" src={apiLink(file.url)} alt={file.path} />;
  }
  const quote = filters.text('quote');
  const [start = 0, end = 0] = filters.text('bytes')?.split('-').map(Number) ?? [];
  const isCited = start >= 0 && start < end && end <= file.size;
  if (filters.text('file') !== file.path || !(quote || isCited)) {
    return <TextParts file={file} partName={partName} />;
  }
  return (
    <>
      {quote ? (
        <QuoteExcerpt file={file} quote={quote} />
      ) : (
        <CitedExcerpt file={file} cited={{ start, end }} />
      )}
      <Button size="xs" variant="default" mr="auto" onClick={() => filters.set(FROM_THE_START)}>
        Show the whole file
      </Button>
    </>
  );
}

export function RunFile({ run, path }: { run: Run; path: string }): ReactNode {
  const found = useGet('/v1/runs/{run}/files', {
    path: { run: run.id },
    query: { revision: run.revision, prefix: path, limit: 1 },
  });
  return (
    <Loaded query={found}>
      {({ items: [file] }) =>
        file?.path === path ? (
          <FileView
            file={file}
            actions={<PurgeButton project={run.project_id} tree={run.tree} path={path} />}
          />
        ) : (
          <Empty icon={FileX} title={`The run has no ${path}`} />
        )
      }
    </Loaded>
  );
}
