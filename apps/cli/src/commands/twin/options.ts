import { type Command, InvalidArgumentError } from 'commander';
import { timeoutOption, withSecretOptions } from '../options.js';

export const DEFAULT_SEED = 1;

export function withWorldOptions(command: Command): Command {
  return command
    .option('--world <file>', 'a world or regression file', 'agenttwin.world.json')
    .option('--dir <folder>', "the application's folder (default: the world's)");
}

export function withSyncOptions(command: Command, seconds?: number): Command {
  return withSecretOptions(command).addOption(
    timeoutOption('how long to wait for verification', seconds),
  );
}

export function parseSeed(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number of at most nine digits.');
}
