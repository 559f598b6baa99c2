import { InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { Permission, Role } from '#protocol';
import { parseDuration } from '../duration.js';
import { listOf } from '../options.js';

const Moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

export function scopeList(text: string, earlier: string[] = []): string[] {
  const scopes = listOf(text.toLowerCase(), earlier);
  if (scopes.every((scope) => Permission.safeParse(scope).success)) return scopes;
  throw new InvalidArgumentError('`rookery org permissions` lists the scopes.');
}

export function roleName(text: string): Role {
  const role = Role.safeParse(text.trim().toLowerCase()).data;
  if (role) return role;
  throw new InvalidArgumentError(`It must be one of ${Role.options.join(', ')}.`);
}

export function claim(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) {
    throw new InvalidArgumentError('Write it as NAME=VALUE.');
  }
  if (Object.hasOwn(earlier, name.trim())) {
    throw new InvalidArgumentError('That claim is given twice.');
  }
  return { ...earlier, [name.trim()]: value.trim() };
}

/** A date, a time, or a span such as `30d` counted from now in the given direction. */
export function moment(direction: 'ahead' | 'ago', now = Date.now()): (text: string) => string {
  return (given) => {
    const text = given.trim();
    if (Moment.safeParse(text).success) return new Date(text).toISOString();
    const seconds = parseDuration(text);
    if (seconds === null) {
      throw new InvalidArgumentError(
        'Write a span (30m, 12h, 90d, 4w), a date (2027-01-31) or a time with its zone.',
      );
    }
    return new Date(now + seconds * 1000 * (direction === 'ago' ? -1 : 1)).toISOString();
  };
}
