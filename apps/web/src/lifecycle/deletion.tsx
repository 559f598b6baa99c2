import { Card, Code, Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { DialogButton, FormDialog } from '../ui/dialogs';
import { TextInput } from '../ui/inputs';
import { Section } from '../ui/page';

interface DeletionProps {
  kind: 'run' | 'agent' | 'project' | 'organisation';
  /** What has to be typed. */
  name: string;
  /** What goes, and what stays. */
  effect: string;
  leaveTo: string;
  onDelete: (confirm: string) => Promise<unknown>;
  /** Further fields. */
  children?: ReactNode;
}

/** The last section of a page. Nothing is deleted until its name has been typed. */
export function Deletion(props: DeletionProps): ReactNode {
  return (
    <Section title={`Delete this ${props.kind}`}>
      <Card style={{ borderColor: 'var(--fill-bad)' }}>
        <Group justify="space-between">
          <Text size="sm" flex="1 1 240px">
            {props.effect}
          </Text>
          <DialogButton label={`Delete ${props.kind}…`}>
            <DeletionDialog {...props} />
          </DialogButton>
        </Group>
      </Card>
    </Section>
  );
}

function DeletionDialog({
  kind,
  name,
  effect,
  leaveTo,
  onDelete,
  children,
}: DeletionProps): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <FormDialog
      danger
      title={`Delete ${name}?`}
      action="Delete for good"
      done={`The ${kind} is deleted.`}
      disabled={typed.trim() !== name.trim()}
      leaveTo={leaveTo}
      onSubmit={() => onDelete(name)}
    >
      <Text size="sm">{effect} This cannot be undone.</Text>
      <TextInput
        data-autofocus
        autoComplete="off"
        label={
          <>
            Type <Code>{name}</Code> to confirm
          </>
        }
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {children}
    </FormDialog>
  );
}
