import { Button, Checkbox, Group, Stack } from '@mantine/core';
import { FileQuestionMark } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FileEntry } from '#protocol';
import { useFilters } from '../ui/filters';
import { count, toJson } from '../ui/format';
import { Empty, Loaded } from '../ui/states';
import { Note } from '../ui/text';
import { decode, parseJson, useFile } from './use-file';

const PART_BYTES = 100_000;
const MAX_CONTINUATION_BYTES = 3;

/** A part ends and begins between characters, so that none is lost or shown twice. */
function toBoundary(bytes: Uint8Array, offset: number): number {
  let at = offset;
  while (at < offset + MAX_CONTINUATION_BYTES && ((bytes[at] ?? 0) & 0xc0) === 0x80) at += 1;
  return at;
}

function readPart(bytes: Uint8Array): string | null {
  return bytes.includes(0)
    ? null
    : decode(bytes.subarray(toBoundary(bytes, 0), toBoundary(bytes, PART_BYTES)));
}

/** A file of any size, a part at a time. */
export function TextParts({
  file,
  partName = 'part',
}: {
  file: FileEntry;
  partName?: string;
}): ReactNode {
  const filters = useFilters();
  const parts = Math.max(1, Math.ceil(file.size / PART_BYTES));
  const part = Math.min(filters.ordinal(partName) ?? 1, parts);
  const span = {
    start: (part - 1) * PART_BYTES,
    end: Math.min(part * PART_BYTES + MAX_CONTINUATION_BYTES, file.size),
  };
  const turn = (label: string, to: number): ReactNode => (
    <Button
      size="xs"
      variant="default"
      disabled={to < 1 || to > parts || to === part}
      onClick={() => filters.set({ [partName]: String(to) })}
    >
      {label}
    </Button>
  );
  return (
    <Stack gap="xs">
      {parts > 1 && (
        <Group gap="xs">
          {turn('First part', 1)}
          {turn('Previous part', part - 1)}
          {turn('Next part', part + 1)}
          {turn('Last part', parts)}
          <Note>
            Part {count(part)} of {count(parts)}
          </Note>
        </Group>
      )}
      <Loaded query={useFile(file, 'part', readPart, span)}>
        {(text) =>
          text === null ? (
            <Empty icon={FileQuestionMark} title="This is not UTF-8 text. Download it to open it" />
          ) : (
            <Part key={part} text={text} mayBeJson={parts === 1 && /\.json$/i.test(file.path)} />
          )
        }
      </Loaded>
    </Stack>
  );
}

/** As stored unless asked: parsing rounds long numbers and drops repeated keys. */
function Part({ text, mayBeJson }: { text: string; mayBeJson: boolean }): ReactNode {
  const [indented, setIndented] = useState(false);
  const json = mayBeJson && !text.trim().includes('\n') ? parseJson(text) : null;
  return (
    <>
      {json !== null && (
        <Checkbox
          label="Indent the JSON"
          checked={indented}
          onChange={() => setIndented(!indented)}
        />
      )}
      <div className="evidence" data-code tabIndex={0}>
        {indented ? toJson(json, 2) : text || '(an empty file)'}
      </div>
    </>
  );
}
