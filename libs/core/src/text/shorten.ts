import { storable } from '../records/fields.js';

/** One line of at most `length` characters, which a database can hold. */
export function shorten(text: string, length: number): string {
  const read = text.trimStart().slice(0, length * 4);
  const line = read.replace(/\s+/g, ' ').trim();
  const isCut = line.length > length || read.length < text.trim().length;
  return storable(isCut ? `${line.slice(0, length - 1)}…` : line);
}
