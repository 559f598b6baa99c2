import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseExactJson } from '#protocol';
import { diffById, diffRecords } from './state.ts';

const id = fc.constantFrom(...parseExactJson('[1, 1.0, "1", "a", "b", null, 1e999, 10e998]'));
const record = fc.record({ id, value: fc.nat(1) }, { requiredKeys: [] });

it('finds the same changes by position as by id', () => {
  const change = fc.oneof({ weight: 9, arbitrary: fc.record({ value: fc.nat(1) }) }, record);
  const property = fc.property(
    fc.array(fc.tuple(record, change), { maxLength: 6 }),
    fc.array(record, { maxLength: 2 }),
    (pairs, added) => {
      const before = pairs.map(([one]) => one);
      const after = [...pairs.map(([one, changed]) => ({ ...one, ...changed })), ...added];
      expect(diffRecords(before, after)).toEqual(diffById(before, after));
      expect(diffRecords(after, before)).toEqual(diffById(after, before));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
