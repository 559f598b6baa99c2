// The hidden first line of a comment, by which a later job knows it. Its format is version 1.

/** GitHub takes 65,536 characters, and GitLab a million. Bytes are never fewer than characters. */
const MAX_COMMENT_BYTES = 65_000;
const CUT_NOTE = 'The rest is too long for a comment. The decision has all of it.';
const MARKER = /^<!-- rookery-gate v1 question=(\w+) part=(\w*) commit=(\w+) at=(\d+) -->/;

export interface Marker {
  /** A digest of what the gate was asked. Each question has its own comment. */
  question: string;
  /** A digest of whose run or receipt was named. Empty if none was, or if no decision says. */
  part: string;
  commit: string;
  /** When it was decided, in milliseconds. */
  at: number;
}

export function readMarker(body: string): Marker | null {
  const [, question, part = '', commit = '', at] = MARKER.exec(body) ?? [];
  return question === undefined ? null : { question, part, commit, at: Number(at) };
}

/** Too long a text loses whole lines, since half a code span would let its evidence out as markup. */
export function toCommentBody({ question, part, commit, at }: Marker, markdown: string): string {
  const marker = `<!-- rookery-gate v1 question=${question} part=${part} commit=${commit} at=${at} -->`;
  const bytes = Buffer.from(`${marker}\n\n${markdown}`);
  if (bytes.length <= MAX_COMMENT_BYTES) return bytes.toString();
  return `${bytes.toString('utf8', 0, bytes.lastIndexOf('\n', MAX_COMMENT_BYTES))}\n\n${CUT_NOTE}`;
}
