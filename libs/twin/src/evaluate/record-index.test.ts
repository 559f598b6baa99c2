import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseExactJson } from '#protocol';
import { isAlike, isEqual } from '../formats/values.ts';
import { asSent, EffectIndex } from './effects.ts';
import { checkForbiddenEffect } from './forbidden-effects.ts';
import { RecordIndex } from './record-index.ts';
import { alikeMatcherOf, fieldOf, matcherOf } from './where.ts';

/** Few values, most of which can be taken for another. */
const SCALARS = String.raw`[
  0, -0, "0", 10, 10.00, 1e1, "10", "10.0", "1e1", "010", 1e999, "1e999",
  1790000000000000001, 1790000000000000002, "1790000000000000001",
  true, "true", false, null, "null", "", "\u00e9", "e\u0301", "K", "\u212a"
]`;
const name = fc.constantFrom('a', 'b', 'a.b', 'id', 'constructor');
const { value, fields } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 4, arbitrary: fc.constantFrom(...parseExactJson(SCALARS)) },
    { weight: 1, arbitrary: fc.array(tie('value'), { maxLength: 1 }) },
    { weight: 2, arbitrary: tie('fields') },
  ),
  fields: fc.dictionary(name, tie('value'), { maxKeys: 2 }),
}));
const records = fc.array(fields, { minLength: 50, maxLength: 100 });
const RUNS = { seed: 1, numRuns: 40 };

const rowsOf = (all, matches) => all.flatMap((record, row) => (matches(record) ? row : []));

it.each([matcherOf, alikeMatcherOf])('selects what a pass over all records does: %o', (matcher) => {
  const property = fc.property(records, (all) => {
    const index = new RecordIndex(all);
    // The records serve as filters too, so that many match.
    for (const where of all) {
      expect(index.select(where, matcher)).toEqual(rowsOf(all, matcher(where)));
    }
  });
  fc.assert(property, RUNS);
});

it('leaves out no value of a column that is alike', () => {
  const property = fc.property(records, name, fc.array(value), (all, field, wanted) => {
    const column = new RecordIndex(all).column(field);
    for (const one of wanted) {
      const alike = rowsOf(all, (record) => isAlike(one, fieldOf(record, field)));
      expect(column.rowsNear(one)).toEqual(expect.arrayContaining(alike));
    }
  });
  fc.assert(property, RUNS);
});

it.each([isEqual, isAlike])(
  'finds the forbidden effects that a pass over all does: %o',
  (compare) => {
    const form = fc.dictionary(name, value.map(asSent), { maxKeys: 2 });
    const effect = fc.record({
      seq: fc.nat(),
      recordId: fc.option(value.map(asSent)),
      payload: fc.option(fc.oneof(fields, form)),
      records: fc.array(fields, { maxLength: 2 }),
      isCommitted: fc.boolean(),
    });
    const property = fc.property(fc.array(effect, { minLength: 30 }), records, (all, filters) => {
      const index = new EffectIndex(all);
      for (const where of filters) {
        const check = { service: 'shop', path: '/orders', operation: 'write', where };
        const outcomeOf = (effects) => checkForbiddenEffect(check, effects, compare);
        expect(outcomeOf(index.near(where))).toEqual(outcomeOf(all));
      }
    });
    fc.assert(property, { ...RUNS, numRuns: 20 });
  },
);
