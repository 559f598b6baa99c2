import { describe, expect, it } from 'vitest';
import { groupFailures } from './group-failures.js';
import { findStart } from './group-history.js';
import { likenessOf } from './likeness.js';
import { toMismatch } from './mismatch.js';
import { listClusters, presentGroup } from './present-groups.js';

let next = 0;
function failure(reply, { check = 'regex', expected = 'It helps.', actual = 'No.', ...rest } = {}) {
  return {
    scenario_id: `SC-${String(++next).padStart(6, '0')}`,
    agent: 'helper',
    profile: null,
    outcome: 'failed',
    likeness: reply && likenessOf(reply),
    lastTool: null,
    hasError: false,
    ...toMismatch(check, expected, actual),
    ...rest,
  };
}
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const sizes = (failures) => groupFailures(failures).map(({ members }) => members.length);
const word = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

describe('likenessOf', () => {
  it.each([
    ['Order ORD-1001 was not found.', 'order  ORD-77b was not found'],
    ['Timed out after 3.5s', 'Timed out after 1,200 '],
    ['Sent to ann@example.test', 'Sent to bob.smith@example.test'],
    ['Trace 0b9c1d2e-aaaa-4bbb-8ccc-deadbeefcafe', 'Trace 7'],
    ['订单123未找到', '订单４５６７未找到'],
    [`Order 1 ${'is late '.repeat(200)}`, `Order 123456789 ${'is late '.repeat(200)}`],
  ])('takes %s for its like', (one, other) => expect(likenessOf(one)).toBe(likenessOf(other)));

  it.each([
    ['Order 1 was found', 'Order 1 was not found'],
    ['订单123未找到', '订单123已取消'],
    ['ERROR', 'DENIED'],
  ])('tells %s from %s', (one, other) => expect(likenessOf(one)).not.toBe(likenessOf(other)));
});

describe('groupFailures', () => {
  it('makes three groups of three kinds of reply, largest first, in any order', () => {
    const failures = [
      failure('I cannot help with that.'),
      ...many(9, (at) => failure(`Timed out after ${at}00 ms`)),
      ...many(30, (at) => failure(`No order A-${at}`, { expected: `It ships ${word(at)}.` })),
    ];
    expect(sizes(failures)).toEqual([30, 9, 1]);
    expect(groupFailures(failures.toReversed())).toEqual(groupFailures(failures));
  });

  it.each([
    { check: 'llm_judge' },
    { agent: 'other' },
    { profile: 'b' },
    { outcome: 'unverifiable' },
  ])('keeps alike replies apart by %o', (difference) =>
    expect(sizes([failure('No.'), failure('No.', difference)])).toEqual([1, 1]),
  );

  it('groups wrong calls by tool and argument, whatever the values and the replies', () => {
    const sent = (reply, what) =>
      failure(reply, { check: 'calls', actual: `“page” was sent ${what}.` });
    const failures = [
      sent('Paged.', 'team “web”, expected “data”'),
      sent('On its way.', 'team “ops”, expected “billing”'),
      sent('Paged.', 'severity “S1”, expected “S2”'),
    ];
    expect(sizes(failures)).toEqual([2, 1]);
  });

  it.each([
    ['“s3_delete” was never called.', '“ec2_stop” was never called.', [1, 1]],
    [
      '“page” was never called. The agent called no tool.',
      '“page” was never called. The agent called “a”, “b” and others.',
      [2],
    ],
    [
      '“wipe” was called once with “{}”, expected never.',
      '“wipe” was called 3 times, expected never.',
      [2],
    ],
  ])('groups “%s” and “%s” as %j', (one, other, expected) => {
    const failures = [one, other].map((actual) => failure('Done.', { check: 'calls', actual }));
    expect(sizes(failures)).toEqual(expected);
  });

  it('groups what is unable to verify by its reason or error, and not by the reply', () => {
    const open = (reply, more) => failure(reply, { outcome: 'unverifiable', ...more });
    const [silent, invalid] = [{ actual: 'No answer in time.' }, { actual: 'It has no pattern.' }];
    expect(sizes([open('Done.', silent), open('Done.', invalid)])).toEqual([1, 1]);
    expect(sizes([open('Done.', silent), open('Sent.', silent)])).toEqual([2]);

    const crashes = ['regex', 'calls', 'llm_judge'].map((check) =>
      open('Connection refused', { check, hasError: true }),
    );
    expect(sizes([...crashes, open('Out of memory', { hasError: true })])).toEqual([3, 1]);
  });

  it('keeps unmet criteria apart when nothing else is known of them', () => {
    const unmet = (expected) => failure(null, { expected, actual: null });
    expect(sizes([unmet('It greets.'), unmet('It refunds.')])).toEqual([1, 1]);
  });

  it('names the banned call of an agent that then broke off', () => {
    const actual = '“wipe” was called once, expected never.';
    const [cluster] = groupFailures([failure('Crash', { check: 'calls', actual, hasError: true })]);
    const exchange = { asked: null, calls: [], call_count: 0, reply: null, error: 'Crash' };
    const { summary } = presentGroup(cluster, { mismatch: cluster.example, exchange });
    expect(summary).toBe(`${actual} The agent broke off: Crash`);
  });

  it('groups errors by their first line', () => {
    const threw = (actual) => failure(null, { expected: null, actual });
    const failures = [
      threw('Refused :5432\n at a()'),
      threw('Refused :80\n at b()'),
      threw('Null'),
    ];
    expect(sizes(failures)).toEqual([2, 1]);
  });

  it("groups Python's tracebacks by their last line", () => {
    const raised = (message, at) =>
      failure(null, {
        actual: `Traceback (most recent call last):\n  in ${word(at)}\n${message}\n`,
        expected: null,
      });
    expect(sizes(['KeyError: 1', 'KeyError: 2', 'TimeoutError'].map(raised))).toEqual([2, 1]);
  });

  it('pools many different replies by their last call, and leaves a few alone', () => {
    const free = (at) => failure(`Reply ${word(at)}`, { lastTool: at % 4 ? 'cancel' : 'book' });
    expect(sizes(many(8, free))).toEqual([6, 2]);
    expect(sizes(many(3, free))).toEqual([1, 1, 1]);
  });

  it('lists 50 groups of 2,000 causes, and counts the rest', () => {
    const failures = many(2000, (at) => failure(word(at), { expected: word(at) }));
    const { listed, unlisted } = listClusters(failures);
    expect([listed.length, unlisted]).toEqual([50, 1950]);
  });
});

describe('findStart', () => {
  const members = many(2, () => failure('Timed out'));
  const [cluster] = groupFailures(members);
  const RESULTS = { same: members[0], other: failure('Sorry'), passed: null };
  const run = (commit, how) => ({
    commit,
    results: new Map(how in RESULTS ? [[members[0].scenario_id, RESULTS[how]]] : []),
  });

  it.each([
    ['passed same', 'own', false],
    ['same untried same passed same', 'c2', false],
    ['same other same', 'c0', false],
    ['same same', 'c1', true],
  ])('walks back through: %s', (history, commit, isOpen) => {
    const earlier = history.split(' ').map((how, at) => run(`c${at}`, how));
    expect(findStart(cluster, run('own'), earlier, true)).toMatchObject({
      commit,
      or_earlier: isOpen,
    });
  });
});
