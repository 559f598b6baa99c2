// JSON.parse tells neither where a key is nor that it came twice. These read text that it accepted.

export type KeyPath = readonly (string | number)[];

interface WrittenKey {
  /** Valid only until the next key is read. */
  path: KeyPath;
  line: number;
  /** Where the same object first had this key; null if this is the first time. */
  firstLine: number | null;
}

export function findRepeatedKey(json: string): (WrittenKey & { firstLine: number }) | null {
  for (const { path, line, firstLine } of listKeys(json)) {
    if (firstLine !== null) return { path: [...path], line, firstLine };
  }
  return null;
}

export function lineOfKey(json: string, wanted: KeyPath): number {
  for (const { path, line } of listKeys(json)) {
    if (path.length === wanted.length && path.every((step, at) => step === wanted[at])) return line;
  }
  throw new Error('The key is not in the text that it was read from.');
}

function* listKeys(json: string): Generator<WrittenKey> {
  const path: (string | number)[] = [];
  const linesByKey: Map<string, number>[] = [];
  let line = 1;
  let lastString = { token: '', line };
  for (const [token] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|\r\n?|\n/gs)) {
    const step = path.at(-1);
    if (token === '{' || token === '[') {
      path.push(token === '[' ? 0 : '');
      linesByKey.push(new Map());
    } else if (token === '}' || token === ']') {
      path.pop();
      linesByKey.pop();
    } else if (token === ',') {
      if (typeof step === 'number') path[path.length - 1] = step + 1;
    } else if (token === ':') {
      const { token: written } = lastString;
      const key = written.includes('\\') ? String(JSON.parse(written)) : written.slice(1, -1);
      path[path.length - 1] = key;
      yield { path, line: lastString.line, firstLine: linesByKey.at(-1)?.get(key) ?? null };
      linesByKey.at(-1)?.set(key, lastString.line);
    } else if (token.startsWith('"')) {
      lastString = { token, line };
    } else {
      line++;
    }
  }
}
