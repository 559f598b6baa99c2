import { Card, Group, Stack } from '@mantine/core';
import { ReceiptText } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { DEFAULT_LIMITS, messageOf, RECEIPT_FILE } from '#protocol';
import {
  compareReceipts,
  findSizeProblem,
  unrecognised,
  type VerifiedReceipt,
  verifyReceipt,
  writeFixTask,
} from '#twin';
import { Page } from '../ui/page';
import { Empty } from '../ui/states';
import { Copyable, Note } from '../ui/text';
import { Attribution, Differences } from './evidence/differences';
import { ReceiptEvidence } from './evidence/receipt-evidence';
import { Verdict } from './evidence/verdict';
import { FixButton, FixTask } from './fix-task';
import { JsonPicker } from './json-picker';
import { Mark } from './labels';

interface Imported {
  /** Counts the files that were chosen, so that a new one is drawn afresh. */
  turn: number;
  verified: VerifiedReceipt;
}

/** All that grades a receipt arrives with this page, so that choosing a file makes no request. */
export function ImportPage(): ReactNode {
  const [first, chooseFirst] = useImport();
  const [second, chooseSecond] = useImport();
  return (
    <Page
      title="Import a receipt"
      crumbs={[{ label: 'Projects', to: '/' }]}
      about="The file is graded in this browser, by the code that the server uses. It is never uploaded, so no locked spec applies."
    >
      <Stack gap="xl">
        <Card>
          <div className="columns">
            <JsonPicker example={RECEIPT_FILE} label="Receipt" onChange={chooseFirst} />
            <JsonPicker
              example={RECEIPT_FILE}
              label="A later receipt, to compare"
              onChange={chooseSecond}
            />
          </div>
        </Card>
        <Shown
          key={`${first?.turn} ${second?.turn}`}
          before={first?.verified}
          after={second?.verified}
        />
      </Stack>
    </Page>
  );
}

function useImport(): [Imported | null, (file: File | null) => void] {
  const [imported, setImported] = useState<Imported | null>(null);
  const turns = useRef(0);
  async function choose(file: File | null): Promise<void> {
    const turn = ++turns.current;
    setImported(null);
    const verified = file && (await grade(file));
    if (verified && turn === turns.current) setImported({ turn, verified });
  }
  return [imported, (file) => void choose(file)];
}

async function grade(file: File): Promise<VerifiedReceipt> {
  const problem = findSizeProblem(file.size, DEFAULT_LIMITS);
  if (problem !== null) return unrecognised(problem);
  return file.arrayBuffer().then(
    (bytes) => verifyReceipt(new Uint8Array(bytes)),
    (error: unknown) => unrecognised(messageOf(error)),
  );
}

function Shown({
  before,
  after,
}: {
  before?: VerifiedReceipt;
  after?: VerifiedReceipt;
}): ReactNode {
  if (before && after) return <Pair before={before} after={after} />;
  const only = before ?? after;
  if (only) return <One verified={only} />;
  return (
    <Empty icon={ReceiptText} title="No receipt is chosen">
      <Note>
        This writes one under .rookery/receipts. Choose two to see whether a fix is attributable.
      </Note>
      <Copyable text="rookery twin run" />
    </Empty>
  );
}

function One({ verified }: { verified: VerifiedReceipt }): ReactNode {
  const { content, result, verification } = verified;
  return (
    <>
      <Stack gap="xs">
        <Group gap="xs">
          <b className="evidence">{content?.receipt.id}</b>
          <Mark is={result} />
          <Mark is={verification} />
          {content && result !== 'passed' && (
            <Group ml="auto">
              <FixButton>
                <FixTask markdown={writeFixTask(verified)} />
              </FixButton>
            </Group>
          )}
        </Group>
        <Verdict {...verified} />
      </Stack>
      {content && (
        <ReceiptEvidence opened={content} grade={content.grade} origin={{ Uploaded: 'Never' }} />
      )}
    </>
  );
}

function Pair({ before, after }: { before: VerifiedReceipt; after: VerifiedReceipt }): ReactNode {
  const comparison = useMemo(() => compareReceipts(before, after), [before, after]);
  const timelines = {
    before: before.content?.receipt.events ?? [],
    after: after.content?.receipt.events ?? [],
  };
  return (
    <>
      <Attribution {...comparison} />
      {comparison.differences && (
        <Differences differences={comparison.differences} timelines={timelines} />
      )}
    </>
  );
}
