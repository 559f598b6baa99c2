import { Card, Stack } from '@mantine/core';
import { Bot, User } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Conversation, ToolCall } from '#protocol';
import { plural, words } from '../ui/format';
import { Many } from '../ui/many';
import { Facts } from '../ui/page';
import { Notice, Status } from '../ui/status';
import { Evidence, Note } from '../ui/text';

const PREVIEW_CHARACTERS = 160;

export function Transcript({ conversation }: { conversation: Conversation }): ReactNode {
  const { turns, other_calls: otherCalls, error } = conversation;
  return (
    <Card role="group" aria-label="Conversation">
      <Stack gap="sm">
        <Many items={turns}>
          {({ role, text, calls }) => (
            <>
              <Many items={calls}>{(call) => <Call call={call} />}</Many>
              <div className="turn" data-user={role === 'user' ? '' : undefined}>
                <div className="speaker">
                  {role === 'user' ? <User size={14} /> : <Bot size={14} />}
                  {words(role.slice(0, 40))}
                </div>
                <Evidence text={text} />
              </div>
            </>
          )}
        </Many>
        {error !== null && (
          <Notice tone="bad" title="The call to the agent failed">
            <Evidence text={error} />
          </Notice>
        )}
        {otherCalls.length > 0 && (
          <Note>
            {plural(otherCalls.length, 'tool call')}, in order. The record does not say in which
            turns.
          </Note>
        )}
        <Many items={otherCalls}>{(call) => <Call call={call} />}</Many>
      </Stack>
    </Card>
  );
}

function Call({ call: { name, input, output, error } }: { call: ToolCall }): ReactNode {
  const [open, setOpen] = useState(false);
  const preview = (input ?? '')
    .slice(0, 2 * PREVIEW_CHARACTERS)
    .replace(/\n */g, ' ')
    .slice(0, PREVIEW_CHARACTERS);
  return (
    <details className="call" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b>{name.slice(0, PREVIEW_CHARACTERS)}</b>{' '}
        {error !== null && <Status tone="bad">Error</Status>} {preview}
      </summary>
      {open && (
        <Facts
          facts={{
            Arguments: <Recorded value={input} />,
            Result: <Recorded value={output} />,
            Error: error !== null && <Recorded value={error} />,
          }}
        />
      )}
    </details>
  );
}

function Recorded({ value }: { value: string | null }): ReactNode {
  return value === null ? 'Not recorded' : <Evidence code text={value} />;
}
