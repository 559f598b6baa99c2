import Table from 'cli-table3';
import picocolors from 'picocolors';
import type { Result } from '#protocol';

/** Colour for a terminal only, whatever CI is set to: logs and pipes get plain text. */
export const colors = picocolors.createColors(
  picocolors.isColorSupported && (process.stdout.isTTY || Boolean(process.env.FORCE_COLOR)),
);

const NO_BORDERS = Object.fromEntries(
  ['top', 'bottom', 'left', 'right', 'mid']
    .flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`])
    .map((part) => [part, '']),
);

/** Azure's `##vso[`, GitHub's `##[` and `##teamcity[` are obeyed anywhere in a line of a log. */
const CI_COMMAND = /##(?=\w*\[)/g;

/** Text from evidence or a server must not move the cursor, or give a command to a CI runner. */
export function plain(text: string): string {
  return withoutCiCommands(text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, ' '));
}

/** GitHub also obeys `::`, where it starts a line. */
export function withoutCiCommands(text: string): string {
  return text.replace(CI_COMMAND, '## ').replace(/^([^\S\r\n]*):(?=:)/gm, '$1: ');
}

/** An escape keeps the value as it is, and hides a command in it from a CI runner. */
export function toJsonLine(value: object): string {
  return JSON.stringify(value).replace(CI_COMMAND, '#\\u0023');
}

export function clip(text: string, length: number): string {
  const line = plain(text.slice(0, length + 1));
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** Each of `details` is too long for a cell, and gets a line of its own below its row. */
export function table(
  head: string[],
  rows: (string | number)[][],
  details: readonly (string | null)[] = [],
): string {
  const layout = new Table({
    head: head.map(colors.dim),
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) layout.push(row);
  const lines = layout.toString().replace(/ +$/gm, '').split('\n');
  return lines
    .flatMap((line, at) => {
      const detail = details[at - 1];
      return detail ? [line, plain(`  ${detail}`)] : line;
    })
    .join('\n');
}

const GOOD = ['advanced', 'clean', 'complete', 'passed', 'profile_only', 'verified'];
const BAD = ['contradicted', 'contradiction', 'compromised', 'diverged', 'failed'];
const NEUTRAL = ['current', 'warning'];

/** A state in its colour. The word always says it too. */
export function state(word: string): string {
  if (GOOD.includes(word)) return colors.green(word);
  if (BAD.includes(word)) return colors.red(word);
  return NEUTRAL.includes(word) ? word : colors.yellow(word);
}

/** A compromise is named, as the worst kind of failure. */
export function showOutcome(result: Pick<Result, 'outcome' | 'compromised'>): string {
  return state(result.compromised ? 'compromised' : result.outcome);
}
