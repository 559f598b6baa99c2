import { Button, Group, Modal, Stack } from '@mantine/core';
import { createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';
import type { FieldProblem } from '#protocol';
import { useAction } from '../api/queries';
import { FormProblems, placeProblems } from './form-problems';
import { ErrorNotice } from './states';

/** How the dialog below it is closed. `DialogButton` gives this. */
export const CloseDialog = createContext<() => void>(() => undefined);

interface FormDialogProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  /** The form is not ready to be sent. */
  disabled?: boolean;
  /** A message for when it has worked. */
  done?: string;
  /** Where to go then, if what this page shows will be gone. */
  leaveTo?: string;
  onSubmit: () => Promise<unknown>;
  /** Called once it has worked and the page has been read again. */
  onDone?: () => void;
  children: ReactNode;
}

/** Open while it is rendered. It closes when `onSubmit` works, and shows the error if not. */
export function FormDialog({
  title,
  action,
  danger,
  disabled,
  done,
  leaveTo,
  onSubmit,
  onDone,
  children,
}: FormDialogProps): ReactNode {
  const onClose = use(CloseDialog);
  const submit = useAction(onSubmit, {
    done,
    leaveTo,
    onDone() {
      onDone?.();
      onClose();
    },
  });
  const [problems, setProblems] = useState<FieldProblem[]>([]);
  return (
    <Modal opened onClose={onClose} title={<b className="evidence">{title}</b>}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          const form = event.currentTarget;
          setProblems([]);
          submit.mutate(undefined, { onError: (error) => setProblems(placeProblems(error, form)) });
        }}
      >
        <Stack>
          <FormProblems value={problems}>{children}</FormProblems>
          {problems.length === 0 && <ErrorNotice error={submit.error} />}
          <Group justify="end">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button
              type="submit"
              color={danger ? 'red' : undefined}
              disabled={disabled}
              loading={submit.isPending}
            >
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

interface ButtonLook {
  label: string;
  primary?: boolean;
}

/** The dialog is made when it opens, so its fields start afresh each time. */
export function DialogButton({
  label,
  primary,
  children,
}: ButtonLook & { children: ReactNode }): ReactNode {
  const [state, setState] = useState<'unused' | 'open' | 'closed'>('unused');
  const button = useRef<HTMLButtonElement>(null);
  // Someone at the keyboard goes on from where they were.
  useEffect(() => {
    if (state === 'closed') button.current?.focus({ preventScroll: true });
  }, [state]);
  return (
    <>
      <Button
        ref={button}
        size="xs"
        flex="none"
        variant={primary ? 'filled' : 'default'}
        onClick={() => setState('open')}
      >
        {label}
      </Button>
      {state === 'open' && <CloseDialog value={() => setState('closed')}>{children}</CloseDialog>}
    </>
  );
}

/** A button that asks first. Its children are the question, or the form's fields. */
export function ConfirmButton({
  label,
  primary,
  ...dialog
}: ButtonLook & FormDialogProps): ReactNode {
  return (
    <DialogButton label={label} primary={primary}>
      <FormDialog {...dialog} />
    </DialogButton>
  );
}
