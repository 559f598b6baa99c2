import { asName, type Fields, toYaml, valueOf } from '#core';
import { definitionKindOf } from '#formats';
import { sha256 } from '#protocol/node';
import { stemOf, type Suite } from '../runner/suite.js';
import { listEntries, readFields, readSmallFile } from '../workspace/folders.js';
import { writeFiles } from '../workspace/write-workspace.js';
import { decodeText } from './decode-text.js';

const stampFor = (body: string): string =>
  `# Generated (${sha256(body).slice(0, 12)}). Once you edit this file, it is never replaced.\n`;

/** What a command did, for its result. */
export interface Changes {
  /** Paths from the workspace's root. */
  written: string[];
  rejected: Rejection[];
}

export interface Rejection {
  what: string;
  reason: string;
}

export interface DefinitionOnDisk {
  /** From the agent's folder. */
  file: string;
  id: string;
  /** Empty if it cannot be read. */
  fields: Fields;
  text: string;
  /** Whether we wrote it, and nobody has changed it since. */
  isOurs: boolean;
}

export type AgentFolder = Pick<Suite, 'workspace' | 'agent'>;

export function readDefinition({ workspace, agent }: AgentFolder, file: string): DefinitionOnDisk {
  const path = workspace.resolve(`${agent.path}/${file}`);
  const text = decodeText(valueOf(readSmallFile(path)) ?? new Uint8Array());
  const fields = valueOf(readFields(path)) ?? {};
  const body = text.slice(0, text.lastIndexOf('\n', text.length - 2) + 1);
  const id = asName(fields.local_id ?? fields.id) ?? stemOf(file);
  return { file, id, fields, text, isOurs: text === body + stampFor(body) };
}

export function listDefinitions(
  folder: AgentFolder,
  kind: 'features' | 'scenarios',
): DefinitionOnDisk[] {
  return listEntries(folder.workspace.resolve(`${folder.agent.path}/${kind}`))
    .filter(({ name }) => !name.startsWith('.') && definitionKindOf(`${kind}/${name}`) !== null)
    .map(({ name }) => readDefinition(folder, `${kind}/${name}`));
}

/** The text of a file that we may replace later. Fields with nothing in them are left out. */
export function toStampedYaml(content: Fields | Fields[], head = ''): string {
  const isEmpty = (value: unknown): boolean =>
    value === null || value === '' || (Array.isArray(value) && value.length === 0);
  const kept = Array.isArray(content)
    ? content
    : Object.fromEntries(Object.entries(content).filter(([, value]) => !isEmpty(value)));
  const body = head + toYaml(kept);
  return body + stampFor(body);
}

/** Writes a file unless it says the same, or is someone's own work. */
export async function writeIfOurs(
  folder: AgentFolder,
  file: string,
  text: string,
): Promise<string[]> {
  const existing = readDefinition(folder, file);
  if (existing.text === text || (existing.text !== '' && !existing.isOurs)) return [];
  return writeFiles(folder.workspace.root, folder.agent.path, { [file]: text });
}

/** Gives ids such as SC-008, after the highest that any id or file name has. */
export function idsAfter(prefix: string, taken: readonly DefinitionOnDisk[]): () => string {
  const numbered = new RegExp(`^${prefix}-(\\d{1,9})$`, 'i');
  const names = taken.flatMap(({ id, file }) => [id, stemOf(file)]);
  let last = Math.max(0, ...names.map((name) => Number(numbered.exec(name)?.[1] ?? 0)));
  return () => `${prefix}-${String(++last).padStart(3, '0')}`;
}
