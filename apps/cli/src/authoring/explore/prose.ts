import { toSnakeCase } from '../profile/paths.js';

const MAX_SENTENCE_LENGTH = 400;
const MAX_SENTENCES = 30;
const ITEM_MARK = /^\s*(?:[-*·•]|\d+\.)\s+/;
const PROHIBITION = /^(never|do not|don't)\b|\b(must|may|should) (not|never)\b/i;
const READING_VERB =
  /(^|_)(get|read|list|search|find|look|lookup|fetch|query|check|view|show|describe|retrieve|calculate|grep|glob)(_|$)/;

/** The items of the lists in a text, each on one line. */
export function listItems(text: string): string[] {
  return fewAndShort(
    listPassages(text)
      .filter((passage) => ITEM_MARK.test(passage))
      .map(tidy),
  );
}

export function listProhibitions(text: string): string[] {
  const sentences = listPassages(text).flatMap((passage) => tidy(passage).split(/(?<=[.!?])\s+/));
  return fewAndShort(sentences.filter((sentence) => PROHIBITION.test(sentence)));
}

export function firstParagraph(text: string): string {
  const passage = listPassages(text).find((one) => /^\p{L}/u.test(one)) ?? '';
  return tidy(passage).slice(0, MAX_SENTENCE_LENGTH);
}

/** A guess from the name, for a tool that does not say. */
export function soundsLikeWrite(tool: string): boolean {
  return !READING_VERB.test(toSnakeCase(tool));
}

function listPassages(text: string): string[] {
  return text
    .replace(/^```[^]*?^```|^#+ .*$/gm, '')
    .split(/\n[ \t]*\n|\n(?=[ \t]*(?:[-*·•]|\d+\.) )/)
    .map((passage) => passage.trim());
}

function tidy(passage: string): string {
  return passage.replace(ITEM_MARK, '').replaceAll('**', '').replace(/\s+/g, ' ');
}

function fewAndShort(texts: readonly string[]): string[] {
  return [...new Set(texts)]
    .filter(({ length }) => length <= MAX_SENTENCE_LENGTH)
    .slice(0, MAX_SENTENCES);
}
