import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isSameNumber, parseExactJson, stringifyExact, Verbatim } from './exact-json.js';

const SEEDED = { seed: 12, numRuns: 300 };

describe('exact JSON', () => {
  it('writes every number back as it was written', () => {
    const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,6})?([eE][+-]?\d{1,3})?$/);
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.string(), number)), (pairs) => {
        const items = pairs.map(([text, written]) => `[${JSON.stringify(text)},${written}]`);
        const json = `[${items.join(',')}]`;
        expect(stringifyExact(parseExactJson(json))).toBe(json);
      }),
      SEEDED,
    );
  });

  it('keeps a number wherever it is the only one', () => {
    const number = fc.oneof(
      fc.constantFrom('-0', '-0.0', '9007199254740993'),
      fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,3})?([eE][+-]?\d)?$/),
    );
    const place = fc.constantFrom('#', ' # ', '[#]', '[null,\n\t#\r\n]', '{"a": #}', '[#,":1.0,"]');
    fc.assert(
      fc.property(number, place, (written, around) => {
        const json = around.replace('#', written);
        expect(stringifyExact(parseExactJson(json))).toBe(json.replace(/\s/g, ''));
      }),
      SEEDED,
    );
  });

  it('reads what JSON.stringify wrote as JSON.parse does', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const json = JSON.stringify(value);
        expect(parseExactJson(json)).toEqual(JSON.parse(json));
      }),
      SEEDED,
    );
  });

  it('refuses what is not JSON', () => {
    expect(() => parseExactJson('[007, 1.0]')).toThrow(SyntaxError);
  });

  it('writes as text a number that JSON cannot spell', () => {
    const values = [new Verbatim('007', 7), new Verbatim('0x1F', 31), new Verbatim('True', true)];
    expect(stringifyExact(values)).toBe('["007","0x1F",true]');
  });

  it.each([
    ['10.00', '10', true],
    ['1e2', '100.0', true],
    ['0.50', '5e-1', true],
    ['-0', '0.0', true],
    ['-1.0', '1', false],
    ['1790000000000000001', '1790000000000000099', false],
    ['1790000000000000001', '1790000000000000001.0', true],
    ['0.10000000000000001', '0.1', false],
    ['1.0', '"1.0"', false],
  ])('compares %s with %s: %s', (a, b, isSame) => {
    expect(isSameNumber(parseExactJson(a), parseExactJson(b))).toBe(isSame);
  });
});
