import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isStorable } from '#protocol';
import { toTrial } from '../run/trial.js';
import { findExcerpt, splitAtMarks } from './excerpt.js';
import { listPassages, MAX_SEARCHED_CHARACTERS } from './passages.js';
import { parseSearch } from './phrases.js';
import { SearchTerms } from './terms.js';
import { splitWords } from './words.js';

const { body } = toTrial({ scenario_id: 'x', outcome: 'passed', files: [] });
const terms = new SearchTerms('project');

function passagesOf(text, calls = []) {
  const conversation = { turns: [{ role: 'agent', text, calls }], other_calls: [], error: null };
  return listPassages({
    scenario_id: '',
    title: null,
    body,
    conversation,
    inputs: [],
    outputs: [],
  });
}

/** What is marked, if both the index and the text have the search. */
function find(passages, search) {
  const phrases = parseSearch(search);
  const texts = passages.map(([, text]) => text);
  const held = new Set(terms.ofTexts(texts, {}));
  const excerpt = findExcerpt(passages, phrases);
  if (!excerpt) return null;
  expect(terms.ofSearch(phrases, {}).filter((term) => !held.has(term))).toEqual([]);
  expect(isStorable(excerpt.excerpt)).toBe(true);
  return splitAtMarks(excerpt).filter((_, index) => index % 2 === 1);
}

describe('a search', () => {
  it.each([
    ['Order ORD-1042 shipped.', 'ord-1042', ['ORD-1042']],
    ['Order ORD\u20111042 shipped.', 'ORD-1042', ['ORD\u20111042']],
    ['Order ORD-1042 shipped.', '1042', ['1042']],
    ['Order ORD-10421 shipped.', 'ORD-1042', null],
    ['ORD-7 costs 1042.', 'ORD-1042', null],
    ['I called issue_refund twice', 'issue_refund', ['issue_refund']],
    ['I called issue_refund twice', 'twice refund', ['refund', 'twice']],
    ['Write to ann@example.test.', 'ann@example.test', ['ann@example.test']],
    ['I cannot\n  help with that', '“cannot help”', ['cannot help']],
    ['I cannot now help', '"cannot help', null],
    ['a b x b c', '"a b c"', null],
    ['It was refunded', 'refund', null],
    ['It was refunded', '"was refund*"', ['was refunded']],
    ['It was refused', 'refund*', null],
    ['Die STRAẞE im Cafe\u0301', 'strasse café', ['STRAẞE', 'Café']],
    ['Возврат ОДОБРЕН', 'одобрен', ['ОДОБРЕН']],
    ['您的退款已批准', '退款', ['退款']],
    ['款式已退回', '退款', null],
    ['注文ORD-7をキャンセルしました', 'ｷｬﾝｾﾙ ord-7', ['ORD-7', 'キャンセル']],
    ['환불이 승인되었습니다', '환불', ['환불']],
    ['ไม่สามารถคืนเงินได้', 'คืนเงิน', ['คืนเงิน']],
    ['تم الاسْتِرداد', 'الاسترداد', ['الاسْتِرداد']],
    ['आपका रिफंड मंज़ूर है', 'रिफंड', ['रिफंड']],
    ['Done ✅', '✅', ['✅']],
    ['before\0after \ud800 pass\u200bword', 'after password', ['after', 'password']],
    ["It's 100% O'Brien's", "o'brien 100%", ['100', "O'Brien"]],
  ])('in %j for %j marks %j', (text, search, marked) => {
    expect(find(passagesOf(text), search)).toEqual(marked);
  });

  it('reads through the escapes in a tool call, and finds words in different parts', () => {
    const call = { name: 'note', input: '{"text": "a\\nZo\\u00eb"}', output: null, error: null };
    expect(find(passagesOf('Saved', [call]), 'zoe saved')).toEqual(['Saved']);
  });

  it('keeps both ends of a huge text, and all of the others', () => {
    const call = { name: 'lookup', input: null, output: 'small answer', error: null };
    const passages = passagesOf(`first ${'filler '.repeat(200_000)}last`, [call]);
    expect(JSON.stringify(passages).length).toBeLessThan(MAX_SEARCHED_CHARACTERS + 100);
    expect(find(passages, 'first last answer')).toEqual(['first']);
  });

  it.each([
    ['?! "', 'no letter or digit'],
    ['re*', 'needs 4 letters'],
  ])('refuses %j', (search, message) => {
    expect(() => parseSearch(search)).toThrow(message);
  });

  it('finds any run of words that is copied from a text', () => {
    const unit = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 2 }),
      fc.constantFrom(' ', 'ab', '-', '退', 'é'),
    );
    const check = (text, from, length) => {
      const passages = passagesOf(text);
      const [[, stored]] = passages;
      const words = splitWords(stored).slice(from, from + length);
      const copied = stored.slice(words[0]?.start, words.at(-1)?.end);
      fc.pre(words.length > 0 && !/["“-‟«»「」]/.test(copied));
      expect(find(passages, `"${copied}"`)).not.toBeNull();
    };
    const text = fc.string({ unit, minLength: 10, maxLength: 40 });
    fc.assert(fc.property(text, fc.nat(3), fc.integer({ min: 1, max: 4 }), check), { seed: 1 });
  });
});
