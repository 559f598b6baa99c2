// Each step of normalising copies its text, and a response may have tens of megabytes. A piece at a
// time, the copies stay small.

const PIECE_LENGTH = 32_000;

/** No word, escape or accent reaches across a cut before one of these. */
const CUT_BEFORE = /[ \n",/:;\u4e00-\u9fff]/g;
/** How the same begin in UTF-8, but for the first few of the Chinese characters. */
const CUT_BEFORE_BYTES = new Set([
  ...new TextEncoder().encode(' \n",/:;'),
  ...[0xe5, 0xe6, 0xe7, 0xe8, 0xe9],
]);

export function* cutText(text: string, length = PIECE_LENGTH): Generator<string> {
  for (let start = 0; start < text.length;) {
    CUT_BEFORE.lastIndex = start + length;
    const end = CUT_BEFORE.exec(text)?.index ?? text.length;
    yield text.slice(start, end);
    start = end;
  }
}

export function* decodeInPieces(bytes: Uint8Array, length = PIECE_LENGTH): Generator<string> {
  const utf8 = new TextDecoder();
  for (let start = 0; start < bytes.length;) {
    let end = start + length;
    while (end < bytes.length && !CUT_BEFORE_BYTES.has(bytes[end] ?? 0)) end++;
    yield utf8.decode(bytes.subarray(start, end));
    start = end;
  }
}
