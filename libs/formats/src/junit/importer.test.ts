import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { importFile, importFiles, textOfPart } from '../../../../test/support/import-in-memory.ts';
import { junitReport, testCase } from '../../../../test/support/result-files.ts';

const FAILURE = '<failure message="expected 1">at desk.ts:3</failure>';
const read = (cases, attributes) => importFile(junitReport(cases, attributes));

describe('a test case', () => {
  it.each([
    ['', ['passed']],
    [FAILURE, ['failed']],
    ['<error/>', ['unverifiable']],
    ['<skipped/>', []],
    ['<skipped/><failure/>', ['failed']],
    ['<error/><failure/>', ['failed']],
    ['<flakyFailure/><flakyError/>', ['failed', 'unverifiable', 'passed']],
    ['<failure/><rerunFailure/><rerunError/>', ['failed', 'failed', 'unverifiable']],
  ])('with %j gives %j', async (body, outcomes) => {
    expect((await read([testCase('a', body)])).outcomes).toEqual(outcomes);
  });

  it('keeps its output and properties as evidence, and says why it failed', async () => {
    const extras =
      '<properties><property name="model" value="m1"/></properties><system-out><![CDATA[a > b]]></system-out>';
    const { trials, opened } = await read([testCase('é'), testCase('b', FAILURE + extras)]);
    expect(trials[1]).toMatchObject({ detail: 'expected 1 at desk.ts:3', latency_ms: 250 });
    expect(textOfPart(opened[1], 'output')).toBe('model: m1\n\na > b');
    expect(textOfPart(opened[1], 'verdict')).toBe(testCase('b', FAILURE + extras));
  });
});

describe('ids', () => {
  it('keep namesakes of one report apart, and join those of two reports', async () => {
    const { ids } = await read([testCase('a'), testCase('a (2)'), testCase('a', FAILURE)]);
    expect(ids).toEqual(['desk::a', 'desk::a (2)', 'desk::a (3)']);
    const two = await importFiles({
      first: junitReport([testCase('a')]),
      second: junitReport([testCase('a', FAILURE)]),
    });
    expect(two.totals).toMatchObject({ planned: 1, failed: 1 });
  });

  it('stand in for a definition, without which no test would show as flaky', async () => {
    const runs = await Promise.all(['', FAILURE].map((body) => read([testCase('a', body)])));
    const [first, second] = runs.map(({ trials }) => trials[0].definition_digest);
    expect([first.length, second]).toEqual([64, first]);
  });

  it("leave out the time in a suite's name, and fit any name into an address", async () => {
    const { ids } = await read(
      [testCase('a'), testCase('b'.repeat(300)), testCase('b'.repeat(301))],
      'name="desk-20260105100000"',
    );
    expect(ids.map(({ length }) => length)).toEqual([7, 255, 255]);
    expect(new Set(ids).size).toBe(3);
  });

  it("make trials of pytest's reruns, which it lists as if they had passed", async () => {
    const cases = [testCase('a'), testCase('b'), testCase('a')];
    const rerun = await read(cases, 'name="pytest" tests="2"');
    expect(rerun.outcomes).toEqual(['failed', 'passed', 'passed']);
    expect(rerun.ids).toEqual(['desk::a', 'desk::a', 'desk::b']);
    expect((await read(cases, 'name="pytest" tests="3"')).totals.passed).toBe(3);
  });
});

describe("a report's own totals", () => {
  it.each([
    ['name="desk" tests="1" failures="1"', ['total_mismatch']],
    ['name="desk" tests="2"', ['results_missing']],
    ['name="desk" tests="2" skipped="1"', []],
    ['name="pytest" tests="5"', ['claim_differs']],
  ])('%s over one pass give %j', async (attributes, found) => {
    expect((await read([testCase('a')], attributes)).found).toEqual(found);
  });

  it('is incomplete when a suite broke outside its tests, or has none', async () => {
    expect((await read([testCase('a'), '<error/>'])).completion).toBe('incomplete');
    expect((await read([])).completion).toBe('incomplete');
  });
});

describe('a file', () => {
  const report = junitReport([
    testCase('café', '<system-out>\x1b[31m&#27;ü</system-out>'),
    testCase('b', FAILURE),
  ]);

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${report.replaceAll('\n', '\r\n')}`],
    ['a blank first line', `\n${report}`],
    [
      'a DOCTYPE',
      report.replace('<testsuites>', '<!DOCTYPE testsuites SYSTEM "junit.dtd"><testsuites>'),
    ],
    ['Latin-1', Buffer.from(report.replace('UTF-8', 'ISO-8859-1'), 'latin1')],
    ['UTF-16', Buffer.from(`\ufeff${report}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(report, 'utf16le').swap16()],
    ['a wrong claim of UTF-16', report.replace('UTF-8', 'utf-16')],
  ])('with %s reads the same', async (_, content) => {
    const { ids, outcomes, opened } = await importFile(content, { pieceBytes: 7 });
    expect([ids, outcomes]).toEqual([
      ['desk::café', 'desk::b'],
      ['passed', 'failed'],
    ]);
    expect(textOfPart(opened[1], 'verdict')).toBe(testCase('b', FAILURE));
  });

  it.each([
    ['xml_entities', '<!DOCTYPE a [<!ENTITY b "c">]><testsuites>&b;</testsuites>'],
    ['nesting_too_deep', '<testsuite>'.repeat(101)],
    ['unknown_encoding', Buffer.from(report, 'latin1')],
    ['file_malformed', report.replace('</testsuite>', '')],
    ['unknown_format', '<html></html>'],
  ])('is refused with %s', async (code, content) => {
    await expect(importFile(content)).rejects.toMatchObject({ code });
  });

  it('is refused wherever it is cut', async () => {
    const isRefused = (length) =>
      expect(importFile(report.slice(0, length))).rejects.toMatchObject({ code: 'file_cut_short' });
    await fc.assert(
      fc.asyncProperty(fc.nat(report.length - 2), async (length) => void (await isRefused(length))),
      { seed: 1 },
    );
  });
});
