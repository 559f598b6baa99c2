import { ActionIcon, Button, CopyButton, Group, Text, type TextProps } from '@mantine/core';
import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count, toJson } from './format';

const FIRST_CHARACTERS = 4000;
const MORE_CHARACTERS = 100_000;

/** Untrusted text. It is only ever a text node, and a long one is shown a piece at a time. */
export function Evidence({ text, code }: { text: string; code?: boolean }): ReactNode {
  const [shown, setShown] = useState(FIRST_CHARACTERS);
  return (
    <div>
      <div className="evidence" data-code={code ? '' : undefined} tabIndex={code ? 0 : undefined}>
        {text.slice(0, shown)}
      </div>
      {text.length > shown && (
        <Button
          mt={6}
          size="compact-xs"
          variant="default"
          onClick={() => setShown(shown + MORE_CHARACTERS)}
        >
          Show more ({count(text.length - shown)} characters left)
        </Button>
      )}
    </div>
  );
}

export function Json({ value }: { value: unknown }): ReactNode {
  return <Evidence code text={toJson(value, 2)} />;
}

/** A command or a secret to paste elsewhere. */
export function Copyable({ text }: { text: string }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap" align="start" w="100%" ta="left">
      <code className="evidence" data-code style={{ flex: 1 }}>
        {text}
      </code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <ActionIcon
            variant="default"
            size={38}
            onClick={copy}
            aria-label={copied ? 'Copied' : 'Copy'}
          >
            {copied ? <Check size={16} /> : <Copy size={16} />}
          </ActionIcon>
        )}
      </CopyButton>
    </Group>
  );
}

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Time({ at }: { at: string | null }): ReactNode {
  if (at === null) return '–';
  return (
    <time dateTime={at} title={at} style={{ whiteSpace: 'nowrap' }}>
      {DATE_TIME.format(new Date(at))}
    </time>
  );
}

type NoteProps = TextProps & { children: ReactNode };

/** A sentence of explanation, quieter than what it explains. */
export function Note(props: NoteProps): ReactNode {
  return <Text size="sm" c="dimmed" {...props} />;
}

/** Small print under a name or a figure. */
export function Caption(props: NoteProps): ReactNode {
  return <Text size="xs" c="dimmed" {...props} />;
}
