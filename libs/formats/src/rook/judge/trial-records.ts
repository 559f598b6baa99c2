import {
  asFields,
  asList,
  asText,
  type Fields,
  type FileSource,
  type ListedFile,
  MAX_CITED_FILE_BYTES,
  type Parsed,
  RecordSet,
  valueOf,
} from '#core';
import { groupBy } from '#protocol';
import { readTrialFolder, trialFolderOfPath } from '../run/trial-folders.js';
import { RESULT_FILES, resultPrefix } from '../verify/result-folder.js';
import { readOutline } from '../verify/run-outline.js';
import { placeEvidence } from './evidence-files.js';

/** The parsed files of one trial. */
export interface TrialRecords {
  /** As `trialFolder` names it. */
  folder: string;
  /** The scenario as run; null when it is missing or unreadable. */
  scenario: Fields | null;
  evidence: ListedFile[];
  responsePath: string;
  response: Parsed<Fields> | null;
  hooks: Fields | null;
  collected: Fields | null;
  /** What `open` was asked to seed for an attack. */
  fixture: Fields | null;
  records: RecordSet;
}

type Placed = Pick<TrialRecords, 'folder' | 'evidence' | 'responsePath'>;

/** All of their records are in memory at once, so pass a large run a batch at a time. */
export async function loadTrialRecords(
  source: FileSource,
  trialFolders: readonly string[],
): Promise<TrialRecords[]> {
  const listed = groupBy(source.files, ({ path }) => trialFolderOfPath(path));
  const pathsOf = (id: string, ...roles: (keyof typeof RESULT_FILES)[]): string[] =>
    roles.map((role) => resultPrefix(id) + RESULT_FILES[role]);
  const outline = await loadPaths(
    source,
    trialFolders.flatMap((id) => pathsOf(id, 'index', 'snapshot')),
  );
  const fieldsOf = (id: string, role: 'index' | 'snapshot'): Fields | null =>
    valueOf(outline.fields(resultPrefix(id) + RESULT_FILES[role]));
  const placed = trialFolders.map((folder) => ({
    folder,
    snapshot: fieldsOf(folder, 'snapshot'),
    ...placeEvidence(folder, listed.get(folder) ?? [], listIndexed(fieldsOf(folder, 'index'))),
  }));

  const needsFrozen = placed.some(({ snapshot }) => snapshot === null);
  const frozen = needsFrozen ? (await readOutline(source, { agent: '', folder: '' })).frozen : null;
  const records = await loadPaths(
    source,
    placed.flatMap((one) => [
      one.responsePath,
      ...pathsOf(one.folder, 'hooks', 'collected', 'fixture'),
    ]),
  );
  // Once a file is parsed, its bytes serve only to cite it.
  const citable = records.upTo(MAX_CITED_FILE_BYTES);
  return placed.map(({ snapshot, ...one }) => {
    const scenario = snapshot ?? frozen?.get(readTrialFolder(one.folder).scenarioId) ?? null;
    return { ...toTrialRecords(one, scenario, records), records: citable };
  });
}

/** `response` spares parsing it again. */
export function toTrialRecords(
  placed: Placed,
  scenario: Fields | null,
  records: RecordSet,
  response = records.fields(placed.responsePath),
): TrialRecords {
  const read = (role: keyof typeof RESULT_FILES): Fields | null =>
    valueOf(records.fields(resultPrefix(placed.folder) + RESULT_FILES[role]));
  const parsed = { hooks: read('hooks'), collected: read('collected'), fixture: read('fixture') };
  return { ...placed, ...parsed, scenario, response, records };
}

/** The names of the copies that Rook's judge made of what it read. */
export function listIndexed(index: Fields | null): string[] {
  return asList(index?.files).flatMap((entry) => asText(asFields(entry)?.stored_as) ?? []);
}

export function phaseOf(
  { hooks }: TrialRecords,
  name: string,
): { data: Fields; hasFailed: boolean } {
  const phase = asFields(asFields(hooks?.phases)?.[name]);
  return { data: asFields(phase?.data) ?? {}, hasFailed: phase?.ok === false };
}

function loadPaths(source: FileSource, paths: readonly string[]): Promise<RecordSet> {
  const wanted = new Set(paths);
  return RecordSet.load(
    source,
    source.files.filter(({ path }) => wanted.has(path)),
  );
}
