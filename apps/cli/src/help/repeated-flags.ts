import type { Command } from 'commander';
import { withSubcommands } from './help.js';

/** Makes it a usage error to repeat a flag that takes one value. Commander would keep the last. */
export function refuseRepeatedFlags(program: Command): void {
  for (const command of withSubcommands(program)) {
    for (const option of command.options.filter((each) => each.required || each.optional)) {
      const values: unknown[] = [];
      // Commander's own listener has stored the value by the time this one runs.
      (command as Command & NodeJS.EventEmitter).on(`option:${option.name()}`, () => {
        const value: unknown = command.getOptionValue(option.attributeName());
        if (values.length > 0 && !isCollected(values.at(-1), value)) {
          command.error(`error: --${option.name()} takes one value, and was given more than once`);
        }
        values.push(value);
      });
    }
  }
}

/** Whether the flag added to its earlier list or map, and so lost nothing. */
function isCollected(earlier: unknown, now: unknown): boolean {
  if (Array.isArray(earlier) && Array.isArray(now)) {
    return earlier.every((item) => now.includes(item));
  }
  if (!(earlier instanceof Object && now instanceof Object)) return false;
  return Object.keys(now).length > Object.keys(earlier).length;
}
