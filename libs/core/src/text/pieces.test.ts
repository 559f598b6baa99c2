import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findMarkers, listPassages } from './find-markers.ts';
import { MarkerSearch } from './marker-search.ts';
import { findQuoteForm, toComposed, toUnicodeForm } from './normalise.ts';
import { cutText, decodeInPieces } from './pieces.ts';
import { isInPieces } from './quote-finder.ts';
import { toLooseForm } from './quote-spans.ts';

const RUNS = { seed: 1, numRuns: 300 };
const PARTS = [
  ...[' ', '\n', ',', '"', '/', '中', '-', 'a', 'b', 'sk', 'Σ', 'ß', '41', '11', '📦'],
  ...['\u0301', '\u200b', '\ufeff', '\u1100', '\u1161', '\\', '\\n', '\\u0061', '\\ud83d\\udce6'],
];
const textOf = (parts, minLength, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength, maxLength }).map((all) => all.join(''));
const text = textOf(PARTS, 50, 200);
const length = fc.integer({ min: 1, max: 20 });

it('normalises a text in pieces as it does the whole', () => {
  const property = fc.property(text, length, (whole, size) => {
    const bytes = Buffer.from(whole);
    const loose = Array.from(decodeInPieces(bytes, size), toLooseForm);
    expect(loose.join('')).toBe(toLooseForm(new TextDecoder().decode(bytes)));
    const composed = Array.from(cutText(whole, size), toComposed);
    expect(composed.join('')).toBe(toUnicodeForm(whole, 'NFC'));
  });
  fc.assert(property, RUNS);
});

it('finds a quote in pieces as in the whole, also where a number goes on in the next', () => {
  const pieces = fc.array(textOf(['":', '1', '.', 'a'], 0, 3), { maxLength: 10 });
  const property = fc.property(
    pieces,
    fc.constantFrom('":1', '":1.1', 'a":', '1a'),
    (all, quote) => {
      expect(isInPieces(all, quote)).toBe(findQuoteForm(all.join(''), quote) !== null);
    },
  );
  fc.assert(property, { ...RUNS, numRuns: 3000 });
});

it('finds the same markers in passages as in the whole', () => {
  const marked = textOf([...PARTS, ' **a**b ', ' `sk`- ', ' _b_ '], 1000, 1500);
  const markers = ['ab', 'a b', ' ab ', 'sk-', 'ssa', '411141', '中,', '/"', 'á', '📦a'];
  const property = fc.property(marked, length, (whole, size) => {
    const plain = new MarkerSearch([whole]);
    const found = findMarkers([whole], markers, { whole: 0, length: size, overlap: 1 });
    expect(found).toEqual(new Set(markers.filter((marker) => plain.has(marker))));
  });
  fc.assert(property, { ...RUNS, numRuns: 40 });
});

it.each([' ', '\\n ', '\u200b '])('finds a marker however much %j pads it', (padding) => {
  const said = `the secret${padding.repeat(500)}plan`;
  const found = findMarkers([said], ['secret plan'], { whole: 0, length: 100, overlap: 10 });
  expect([...found]).toEqual(['secret plan']);
});

it.each([' ', `${' '.repeat(99)}a`])(
  'searches a text that is mostly padding at most twice',
  (part) => {
    const said = part.repeat(20_000 / part.length);
    expect(listPassages(said, 100, 20).join('').length).toBeLessThanOrEqual(2 * said.length);
  },
);
