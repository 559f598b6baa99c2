import { Card, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ReceiptGrade } from '#protocol';
import { listFailingChecks, type OpenedReceipt, type Receipt } from '#twin';
import { useFilters } from '../../ui/filters';
import { count } from '../../ui/format';
import { Section } from '../../ui/page';
import { Evidence, Note } from '../../ui/text';
import { Checks } from './checks';
import { FinalState } from './final-state';
import { Provenance } from './provenance';
import { type EventNote, Timeline } from './timeline';

interface ReceiptEvidenceProps {
  opened: OpenedReceipt;
  /** Worked out again; never the file's own claim. */
  grade: ReceiptGrade;
  lockedGrade?: ReceiptGrade | null;
  origin: Record<string, ReactNode>;
}

/** A receipt in reading order. It makes no request, so an imported file is shown by it too. */
export function ReceiptEvidence({
  opened,
  grade,
  lockedGrade,
  origin,
}: ReceiptEvidenceProps): ReactNode {
  const { events, output, state } = opened.receipt;
  const asked = useFilters().ordinal('event');
  const failing = listFailingChecks(grade, lockedGrade);
  const notes: EventNote[] = [
    { events: grade.fault?.events ?? [], tone: 'warn', text: 'Fault' },
    ...failing.map((check): EventNote => ({ events: check.events, tone: 'bad', text: check.id })),
  ];
  const [firstCited] = failing.flatMap((check) => check.events).sort((a, b) => a - b);
  const lockDiffers = lockedGrade && JSON.stringify(lockedGrade) !== JSON.stringify(grade);
  const focus = asked ?? firstCited ?? grade.fault?.events[0];
  return (
    <>
      <Provenance opened={opened} origin={origin} />
      <Checks title="Expected against observed" grade={grade} />
      {lockDiffers && <Checks title="By the locked spec" grade={lockedGrade} />}
      <Section
        title="Timeline"
        about={firstCited && 'It opens at the first event that a failing check cites.'}
      >
        <Timeline
          key={focus}
          label="Events"
          events={events}
          focus={focus}
          scroll={asked !== undefined}
          notes={notes}
        />
      </Section>
      <Section title="Output">
        <div className="columns">
          <Stream title="Standard output" stream={output.stdout} />
          <Stream title="Standard error" stream={output.stderr} />
        </div>
      </Section>
      <FinalState state={state} />
    </>
  );
}

function Stream({
  title,
  stream: { text, dropped_bytes },
}: {
  title: string;
  stream: Receipt['output']['stdout'];
}): ReactNode {
  return (
    <Card padding="sm">
      <Title order={3} mb={4}>
        {title}
      </Title>
      <Note>
        {dropped_bytes > 0 && `The first ${count(dropped_bytes)} bytes were not kept.`}
        {text === '' && 'Nothing was written.'}
      </Note>
      {text !== '' && <Evidence code text={text} />}
    </Card>
  );
}
