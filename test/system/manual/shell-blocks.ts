// Runs the `sh` blocks of a page as a reader would: in order, and in one shell.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect } from 'vitest';
import { ROOT, start } from '../../support/processes.ts';

const NEXT_BLOCK = '::next block::';

/** The fenced blocks of a page. A `text` block shows the output of the block before it. */
export function blocksOf(page) {
  const fences = new MarkdownIt()
    .parse(readFileSync(join(ROOT, page), 'utf8'), {})
    .filter(({ type }) => type === 'fence');
  return fences.flatMap(({ info, content }, index) => {
    const next = fences[index + 1];
    const shown = next?.info === 'text' ? next.content : '';
    return info === 'text' ? [] : { language: info, code: content, shown };
  });
}

/** Whole lines must match. `…` stands for any text in a line, or alone for any lines. */
function patternOf(shown) {
  const lines = shown.match(/.*\n/g) ?? [];
  const parts = lines.map((line) =>
    line === '…\n' ? '[^]*?' : line.split('…').map(RegExp.escape).join('.*'),
  );
  return new RegExp(`^${parts.join('')}`, 'm');
}

/** Every command must exit 0, unless it ends in a comment such as `# exits 2`. */
export async function expectToRunAsShown(blocks, options) {
  const script = [
    'exec 2>&1',
    `trap 'echo "::exit $?"' ERR`,
    ...blocks.map(({ code }) => `echo '${NEXT_BLOCK}'\n${code}`),
  ];
  const { stdout } = await start('bash', ['-c', script.join('\n')], options).ended;
  const outputs = stdout.split(`${NEXT_BLOCK}\n`).slice(1);
  expect(outputs, stdout).toHaveLength(blocks.length);

  for (const [index, { code, shown }] of blocks.entries()) {
    const output = outputs[index];
    const exitCodes = output.match(/(?<=^::exit )\d+/gm);
    expect(exitCodes, `${code}\n${output}`).toEqual(code.match(/(?<=# exits )\d+/g));
    expect(output.replace(/^::exit .*\n/gm, '')).toMatch(patternOf(shown));
  }
}
