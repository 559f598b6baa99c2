import { expect, it } from 'vitest';
import { checkCalls } from './call-checks.js';
import { Observation } from './observation.js';

const calls = [
  { name: 'page', arguments: { severity: 'S3', to: { team: 'ops' } } },
  { name: 'page', arguments: { severity: 'S1', to: { team: 'web' } } },
];
const seen = new Observation({
  callRecords: [{ file: 'hooks.json', calls, isWhole: true }],
  bytesOf: () => undefined,
});

it.each([
  [
    { arguments: { severity: 'S2', to: { team: 'web' } } },
    '“page” was sent severity “S1”, expected “S2”.',
  ],
  [{ arguments: { to: { team: 'db' } } }, '“page” was sent to.team “ops”, expected “db”.'],
  [{ arguments: { urgent: true } }, '“page” was sent no urgent, expected “true”.'],
  [{ times: 1 }, '“page” was called 2 times, expected once.'],
  [{ tool: 'refund' }, '“refund” was never called. The agent called “page”.'],
  [
    { expect: 'not_called', arguments: { severity: 'S1' } },
    '“page” was called once with “{"severity":"S1","to":{"team":"web"}}”, expected never.',
  ],
])('says what was called beside %j', (params, explanation) => {
  expect(checkCalls({ tool: 'page', ...params }, seen)).toMatchObject({
    status: 'failed',
    explanation,
  });
});
