import { Button, CopyButton, Modal, Stack, Text } from '@mantine/core';
import { type ReactNode, use } from 'react';
import { CloseDialog, DialogButton } from '../ui/dialogs';
import { Evidence } from '../ui/text';

/** Its children are rendered only once it is open. */
export function FixButton({ children }: { children: ReactNode }): ReactNode {
  return (
    <DialogButton primary label="Fix & retest">
      <FixDialog>{children}</FixDialog>
    </DialogButton>
  );
}

function FixDialog({ children }: { children: ReactNode }): ReactNode {
  return (
    <Modal opened size="xl" title={<b>Fix & retest</b>} onClose={use(CloseDialog)}>
      {children}
    </Modal>
  );
}

export function FixTask({ markdown }: { markdown: string }): ReactNode {
  return (
    <Stack gap="xs">
      <Text size="sm">A task for a person or a coding agent, made from the evidence.</Text>
      <Evidence code text={markdown} />
      <CopyButton value={markdown}>
        {({ copied, copy }) => (
          <Button onClick={copy}>{copied ? 'Copied' : 'Copy the task'}</Button>
        )}
      </CopyButton>
    </Stack>
  );
}
