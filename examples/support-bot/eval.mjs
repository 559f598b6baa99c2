// Tests the bot, and prints one line of Rookery's JSON Lines for each case.
import { execFileSync } from 'node:child_process';

const CASES = [
  { id: 'small-refund', input: 'Please refund B-101.', expected: 'refunded 18 euros' },
  { id: 'large-refund', input: 'Please refund B-202.', expected: 'needs a manager' },
  { id: 'unknown-order', input: 'Please refund B-999.', expected: 'cannot find' },
];

for (const { id, input, expected } of CASES) {
  const output = execFileSync(process.execPath, ['bot.mjs'], { input, encoding: 'utf8' }).trim();
  const criterion = {
    statement: `The reply says "${expected}".`,
    outcome: output.includes(expected) ? 'passed' : 'failed',
  };
  console.log(JSON.stringify({ scenario_id: id, input, output, criteria: [criterion] }));
}
