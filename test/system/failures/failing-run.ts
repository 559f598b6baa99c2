import { runFiles } from '../../support/rook-files.ts';

export const KINDS = {
  lost: (at) => `I could not find order ORD-${1000 + at * 37}.`,
  slow: (at) => `The lookup timed out after ${at * 250} ms.`,
  rude: (at) => `Ask again in ${at} days \u001b[2J<b>@team</b> \`x\` | ]]> ##[error]`,
};

export const times = (count, kind) => Array(count).fill(kind);

/** A scenario for each of `kinds`, which fails with that kind of reply. Null passes. */
export function failingRun(kinds, { id, uploaded = 'Fail' } = {}) {
  const results = kinds.map((kind) => ({
    criteria: [kind ? uploaded : 'Pass'],
    snapshot: {
      acceptance_criteria: [
        { statement: 'It does the task.', check: 'regex', params: { pattern: 'finished' } },
      ],
    },
  }));
  const files = runFiles({ id, results });
  for (const [at, kind] of kinds.entries()) {
    const path = `scenarios/SC-${String(at + 1).padStart(3, '0')}/response.json`;
    if (kind) files[path].output = KINDS[kind](at + 1);
  }
  return files;
}

/** A reply for the model's stand-in. */
export function hypothesis(quote) {
  const citations = [{ file: 'conversation', quote }];
  const guess = { cause: 'The order service is down.', remedy: 'Start it.', fault: 'Harness' };
  return { text: JSON.stringify({ ...guess, citations, confidence: 'medium' }) };
}
