import { Presets, SingleBar } from 'cli-progress';
import prettyBytes from 'pretty-bytes';
import type { Warning } from '#protocol';
import type { CliError } from '../cli-error.js';
import { colors, plain, table, toJsonLine, withoutCiCommands } from './text.js';

/** The fields of the `result` event. */
export interface CommandResult {
  ok: boolean;
  /** Of a command that is not `ok`. The default is 1. */
  exit_code?: number;
  [field: string]: unknown;
}

export interface Progress {
  advance(bytes: number): void;
  stop(): void;
}

/** With `--json`, standard output carries NDJSON events and nothing else. */
export class Output {
  constructor(readonly json: boolean) {}

  /** For people only. The caller passes outside text through `plain`. */
  say(text = ''): void {
    if (!this.json) console.log(withoutCiCommands(text));
  }

  /** A table whose headings are the keys of its rows. */
  list(rows: readonly Record<string, string | number>[], whenEmpty: string): void {
    const [first] = rows;
    const cells = rows.map((row) => Object.values(row));
    this.say(first ? table(Object.keys(first), cells) : whenEmpty);
  }

  event(event: string, fields: object): void {
    if (this.json) console.log(toJsonLine({ event, ...fields }));
  }

  /** Something worth knowing that is not about one file. */
  notice(code: string, message: string): void {
    this.event('notice', { code, message });
    this.say(plain(message));
  }

  warn(warning: Omit<Warning, 'path'> & { path?: string }): void {
    this.event('warning', warning);
    const where = warning.path === undefined ? '' : `${warning.path}: `;
    this.complain(colors.yellow('warning'), where + warning.message);
  }

  complain(label: string, text: string): void {
    if (!this.json) console.error(`${label} ${plain(text)}`);
  }

  progress(action: string, totalBytes: number): Progress {
    const bar = this.json || totalBytes === 0 || !process.stderr.isTTY ? null : createBar(action);
    bar?.start(totalBytes, 0);
    let done = 0;
    return {
      advance: (bytes) => {
        done += bytes;
        bar?.update(done);
        this.event('progress', { action, bytes: done, total_bytes: totalBytes });
      },
      stop: () => bar?.stop(),
    };
  }

  result(result: CommandResult): void {
    this.event('result', result);
  }

  fail({ code, message, remedy }: CliError): void {
    this.complain(colors.red('error'), message);
    this.complain('     ', remedy);
    this.result({ ok: false, code, error: message, remedy });
  }
}

function createBar(action: string): SingleBar {
  return new SingleBar(
    {
      format: `${action} {bar} {value} of {total}`,
      formatValue: (value, _, type) =>
        type === 'value' || type === 'total' ? prettyBytes(value) : String(value),
      clearOnComplete: true,
      linewrap: true,
    },
    Presets.shades_classic,
  );
}
