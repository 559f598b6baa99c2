import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { ROOT } from '../support/processes.ts';

const INDEX = 'docs/README.md';
const PAGES = globSync(['*.md', '{docs,examples}/**/*.md', 'test/fixtures/README.md'], {
  cwd: ROOT,
});

const markdown = new MarkdownIt({ html: true });
const parse = (page) => markdown.parse(readFileSync(join(ROOT, page), 'utf8'), {});

/** The links and images of a page that lead into the project, with paths from its root. */
function linksOf(page) {
  return parse(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((target) => !URL.canParse(target))
    .map((target) => {
      const [path, anchor] = target.split('#').map(decodeURIComponent);
      return { page, target, file: path ? join(dirname(page), path) : page, anchor };
    });
}

/** The anchors that GitHub gives a page's headings. A repeated one is numbered. */
function anchorsOf(page) {
  const slugs = parse(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((title) => title.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, ''))
    .map((title) => title.replaceAll(' ', '-'));
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

it('has a file and a heading for every relative link', () => {
  const anchors = new Map(PAGES.map((page) => [page, anchorsOf(page)]));
  const broken = PAGES.flatMap(linksOf).filter(({ file, anchor }) =>
    anchor ? !anchors.get(file)?.includes(anchor) : !existsSync(join(ROOT, file)),
  );
  expect(broken.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
});

it('lists every page of the manual in its index', () => {
  const listed = new Set([INDEX, ...linksOf(INDEX).map(({ file }) => file)]);
  expect(listed).toEqual(new Set(PAGES.filter((page) => page.startsWith('docs/'))));
});
