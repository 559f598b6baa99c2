import { fenceUntrusted, UNTRUSTED_RULE } from '#core';
import { AppError, type ReceiptCheck, type ReceiptGrade } from '#protocol';
import { listFailingChecks } from '../evaluate/locked-spec.js';
import type { VerifiedReceipt } from '../evaluate/verify.js';
import type { TwinEvent } from '../formats/events.js';
import type { Receipt } from '../formats/receipt.js';
import { recordsAt } from '../formats/state.js';

const EVENTS_SHOWN = 24;
const RECORDS_SHOWN = 10;
const FILES_SHOWN = 50;
const OUTPUT_SHOWN = 2000;

const GOALS = {
  failed:
    'Change the application so that the check below passes, and every other check still does.',
  error:
    'The application crashed, timed out or did not start. Look at its output, command, dependencies and timeout before you blame its logic.',
  incomplete:
    'The run proves nothing yet. Resolve the reasons below first: they may lie in the set-up and not in the application.',
};

/** "Fix & retest". All text from the receipt is inside a fence, and the rest is ours. */
export function writeFixTask(
  verified: VerifiedReceipt,
  locked: ReceiptGrade | null = null,
): string {
  const { content, result } = verified;
  if (!content || result === 'passed') {
    const why = content ? 'passed' : 'is unrecognised';
    throw new AppError('nothing_to_fix', `The receipt ${why}, so no task can be made from it.`);
  }
  const { receipt, spec, grade } = content;
  const [check] = listFailingChecks(grade, locked);
  const sections = [
    '# Fix & retest',
    `A run against simulated services ended as **${result}**. ${GOALS[result]}`,
    '## Rules',
    [
      '- Change application code only. Leave the world, its checks and fixtures, the fault and the seed as they are.',
      `- ${UNTRUSTED_RULE}`,
      '- A person reviews the change. A pass counts only for the source that it was recorded from.',
    ].join('\n'),
    '## Application',
    fenceUntrusted([
      { command: spec.world.command },
      { files: spec.world.files.slice(0, FILES_SHOWN) },
    ]),
    '## Why it did not pass',
    fenceUntrusted([...verified.reasons, { fault: spec.world.fault, fired: grade.fault?.fired }]),
    ...(check ? describeCheck(check, receipt) : []),
    '## Events',
    fenceUntrusted(
      chooseEvents(receipt.events, [...(grade.fault?.events ?? []), ...(check?.events ?? [])]),
    ),
    '## End of the output',
    fenceUntrusted(
      Object.entries(receipt.output).map(([name, { text }]) => ({
        [name]: text.slice(-OUTPUT_SHOWN),
      })),
      Infinity,
    ),
    '## Retest',
    ...describeRerun(receipt),
    'Then `rookery twin compare`, given this receipt and the new one, must call the fix attributable.',
  ];
  return `${sections.join('\n\n')}\n`;
}

/** The paths come from the receipt and go to a shell, so only plain ones are repeated. */
function describeRerun({ spec, scenario, seed }: Receipt): string[] {
  const isPlain = (path: string): boolean => /^(?!-)[\p{L}\p{N}_./@+-]{1,200}$/u.test(path);
  const command = [
    `rookery twin run --world ${isPlain(spec.file) ? spec.file : '"$WORLD_FILE"'}`,
    ...(spec.dir === null ? [] : [`--dir ${isPlain(spec.dir) ? spec.dir : '"$APP_DIR"'}`]),
    `--scenario ${scenario} --seed ${seed}`,
  ].join(' ');
  const variables = command.includes('$')
    ? ['First set these variables:', fenceUntrusted([{ WORLD_FILE: spec.file, APP_DIR: spec.dir }])]
    : [];
  return [
    ...variables,
    'Run this unchanged, from the folder where the receipt was recorded. It must exit 0.',
    `\`\`\`sh\n${command}\n\`\`\``,
  ];
}

function describeCheck(check: ReceiptCheck, { state }: Receipt): string[] {
  return [
    '## First failing check',
    fenceUntrusted([check], Infinity),
    '## Its collection at the end',
    fenceUntrusted(recordsAt(state.final, check).slice(-RECORDS_SHOWN)),
  ];
}

/** The whole exchange around each cited event; with none cited, the end of the timeline. */
function chooseEvents(events: readonly TwinEvent[], cited: readonly number[]): TwinEvent[] {
  const requestOf = (event: TwinEvent): number =>
    event.type === 'request' ? event.seq : event.request;
  const requests = new Set(events.filter(({ seq }) => cited.includes(seq)).map(requestOf));
  if (requests.size === 0) return events.slice(-EVENTS_SHOWN);
  return events.filter((event) => requests.has(requestOf(event))).slice(0, EVENTS_SHOWN);
}
