const MAX_READ_LENGTH = 4000;
/** Counted after ids are set aside, so that their lengths do not move the cut. */
const MAX_COMPARED_LENGTH = 600;

/** ASCII only, since a sentence in Chinese has no spaces to end a word at. */
const WORD = /[a-z\p{Nd}_@]+(?:[-.][a-z\p{Nd}_@]+)*/gu;
const ID_OR_NUMBER = /[\p{Nd}@]/u;

/**
 * A short key, which is the same for texts that differ only in ids, numbers, case and punctuation.
 * An id is an email address or any word with a digit in it.
 */
export function likenessOf(text: string): string {
  const words = text
    .slice(0, MAX_READ_LENGTH)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_@.-]+/gu, ' ')
    .replace(WORD, (word) => (ID_OR_NUMBER.test(word) ? '#' : word))
    .replace(/[ .-]+/g, ' ')
    .replace(/#(?: #)+/g, '#');
  return toShortKey(words.trim().slice(0, MAX_COMPARED_LENGTH));
}

/** Two 32-bit FNV-style hashes. A collision could only join two groups, so speed matters more. */
export function toShortKey(text: string): string {
  let [first, second] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    first = Math.imul(first ^ text.charCodeAt(at), 0x01000193);
    second = Math.imul(second ^ text.charCodeAt(at), 0x5bd1e995);
  }
  return [first, second].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** An error's message, without the stack trace that differs from test to test. */
export function messageLine(text: string): string {
  const first = /\S.*/.exec(text)?.[0] ?? '';
  if (!first.startsWith('Traceback (most recent call last)')) return first;
  // Python puts the message last.
  const whole = text.trimEnd();
  return whole.slice(whole.lastIndexOf('\n') + 1);
}
