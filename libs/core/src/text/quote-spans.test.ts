import { expect, it } from 'vitest';
import { findQuoteSpans } from './quote-spans.js';

it.each([
  ['plain text', 'a refund of 20', '"refund of"', ['refund of']],
  ['another case', 'A Refund', '“a refund.”', ['A Refund']],
  ['an id, and not a longer one', 'No SC-10. No sc-1.', '"No SC-1."', ['No sc-1']],
  ['a full stop as itself', 'v1x2 or v1.2', '"v1.2"', ['v1.2']],
  ['re-spaced JSON', '{"amount":20}', '"amount": 20', ['"amount":20']],
  ['a whole number only', '"amount": 200, "amount": 20}', '"amount": 20', ['"amount": 20']],
  ['escaped twice', String.raw`"{\"ok\":true}"`, '"ok": true', [String.raw`\"ok\":true`]],
  ['a line break', String.raw`one\ntwo`, '"one two"', [String.raw`one\ntwo`]],
  ['an escaped letter', String.raw`caf\u00e9`, '"café"', [String.raw`caf\u00e9`]],
  ['Markdown', 'it is **done** now', '"is done now"', ['is **done** now']],
  ['an ellipsis', 'first middle last', '"first … last"', ['first', 'last']],
  ['signs of a pattern', 'a (b+) [c', '"(b+) [c"', ['(b+) [c']],
  ['what is absent', 'nothing', '"something"', []],
  ['an empty quote', 'text', '""', []],
])('finds %s', (_, text, quote, expected) => {
  expect(findQuoteSpans(text, quote).map(({ start, end }) => text.slice(start, end))).toEqual(
    expected,
  );
});

it('tells a number from a longer one', () => {
  expect(findQuoteSpans('"n": 200, "n": 20', '"n": 20')).toEqual([{ start: 10, end: 17 }]);
});

it.each(['{"notes": "I said no."}', '{"no": "known\\nNo."}'])(
  'marks a whole word of %s',
  (text) => {
    const start = text.length - 'no."}'.length;
    expect(findQuoteSpans(text, '"no"')).toEqual([{ start, end: start + 2 }]);
  },
);
