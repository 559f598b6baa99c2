import { type Command, InvalidArgumentError, Option } from 'commander';
import { GateSettingChanges, GateSettings } from '#protocol';
import { parseDuration } from '../duration.js';
import { splitList } from '../options.js';

const SETTINGS = GateSettings.keyof().options;
const SWITCHES = SETTINGS.filter((name) => /^(allow|require)_/.test(name));

const flagOf = (setting: string): string => setting.replaceAll('_', '-');
const keyOf = (setting: string): string => new Option(`--${flagOf(setting)}`).attributeName();

/** The flags of `policy set`; or those of `gate`, whose help lists only those that tighten. */
export function withSettingFlags(command: Command, use: 'set' | 'tighten'): Command {
  command
    .option('--max-unverifiable <count>', 'scenarios that may be Unable to Verify', count)
    .option('--min-pass-rate <rate>', 'as 0.9 or 90%; 1 tolerates no failure', fraction)
    .option('--max-regression <rate>', 'block what is this much worse than history, as 10%', margin)
    .option('--min-scenario-pass-rate <rate>', 'for a scenario with no history, as 80%', fraction)
    .option('--min-coverage <rate>', 'decided criteria, as 0.9 or 90%', fraction)
    .option('--max-age <time>', 'since the run started, as 90m, 12h or 7d', seconds);
  if (use === 'set') {
    command
      .option('--no-max-age', 'no limit on age')
      .option('--no-max-regression', 'weigh no failure against history')
      .option('--no-min-scenario-pass-rate', 'no least rate for a scenario');
  }

  for (const name of SWITCHES) {
    const meaning = (GateSettings.shape[name].description ?? '').replace(/^./, (c) =>
      c.toLowerCase(),
    );
    const on = new Option(`--${flagOf(name)}`, meaning);
    const off = new Option(`--no-${flagOf(name)}`, `turn --${flagOf(name)} off`);
    if (use === 'set') command.addOption(on).addOption(off.hideHelp());
    else if (name.startsWith('require_')) command.addOption(on);
    else command.addOption(on.hideHelp()).addOption(off);
  }
  return command;
}

export function readSettingFlags(options: object): GateSettingChanges {
  const given = new Map<string, unknown>(Object.entries(options));
  given.set('maxAgeSeconds', given.get('maxAge'));
  const changes = SETTINGS.map((name) => {
    const value = given.get(keyOf(name));
    // The `--no-` form of a limit takes it away.
    return [name, value === false && !SWITCHES.includes(name) ? null : value] as const;
  });
  return GateSettingChanges.parse(
    Object.fromEntries(changes.filter(([, value]) => value !== undefined)),
  );
}

/** Ids parted by commas or line ends. The flag may be repeated. */
export function idList(text: string, earlier: string[] = []): string[] {
  return [...new Set([...earlier, ...splitList(text, /[,\n]/)])];
}

function seconds(text: string): number {
  const parsed = parseDuration(text);
  if (parsed !== null && parsed > 0) return parsed;
  throw new InvalidArgumentError('It must be a whole number and a unit, as 90m, 12h or 7d.');
}

function count(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

function margin(text: string): number {
  const value = fraction(text);
  if (value > 0) return value;
  throw new InvalidArgumentError('No number of trials rules out every loss. Try 5% or 10%.');
}

function fraction(text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(text.trim()) ?? [];
  const value = Number(percent ? `${digits}e-2` : digits);
  if (value <= 1) return value;
  throw new InvalidArgumentError('It must be from 0 to 1, or a percentage such as 90%.');
}
