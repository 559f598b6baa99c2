import { type Command, InvalidArgumentError, Option } from 'commander';
import { asTimestamp } from '#core';
import { CliError } from '../cli-error.js';

export const DEFAULT_WAIT_SECONDS = 300;

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

export function timeoutOption(meaning: string, seconds = DEFAULT_WAIT_SECONDS): Option {
  return new Option('--timeout <seconds>', meaning).argParser(wholeNumber).default(seconds);
}

export function withSecretOptions(command: Command): Command {
  const collect = (ids: string, earlier: string[]): string[] => [...earlier, ...splitList(ids)];
  return command
    .option('--redact', 'send a copy with credentials masked, marked as redacted')
    .option(
      '--allow-secret <id>',
      'send a finding that you have reviewed (repeatable)',
      collect,
      [],
    );
}

export function splitList(text: string, separator = /,/): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** An empty list, as from an unset variable in a CI file, must not mean every scenario. */
export function listOf(text: string, earlier: string[] = []): string[] {
  const names = splitList(text);
  if (names.length === 0) throw new InvalidArgumentError('It names nothing.');
  return [...earlier, ...names];
}

export function readDate(flag: string, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const time = asTimestamp(text) ?? asTimestamp(`${text.trim()}T00:00`);
  if (time !== null) return time;
  const remedy = 'Write it as 2026-03-01 or 2026-03-01T09:30Z. Without a zone it is UTC.';
  throw new CliError('usage', `${flag} ${JSON.stringify(text)} is not a date.`, remedy);
}
