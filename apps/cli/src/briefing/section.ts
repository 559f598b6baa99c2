// What a coding agent is told. Whatever an upload could have written goes through `section`, into a
// fence. Outside one there are only our own words, numbers, hosted ids and values of enums.
import { fenceUntrusted } from '#core';

/** At most `most` values, which share `characters` between them. Empty when there are none. */
export function section(
  title: string,
  values: readonly unknown[],
  { most, characters }: { most: number; characters: number },
): string {
  if (values.length === 0) return '';
  const shown = values.slice(0, most);
  const heading = values.length > most ? `${title} (${most} of ${values.length})` : title;
  return `${heading}:\n${fenceUntrusted(shown, Math.floor(characters / shown.length))}`;
}

export function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join('\n\n');
}

/** Leaves out the fields that say nothing. */
export function known(fields: Record<string, unknown>): Record<string, unknown> {
  const says = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 : Boolean(value) || value === 0;
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => says(value)));
}
