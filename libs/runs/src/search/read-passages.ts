import { asFields, isText, listPassages, type Passage, RecordSet, valueOf } from '#core';
import { type Database, Prisma } from '#platform';
import { VerdictBody } from '#protocol';
import { keyOf } from '../trials/record-assessments.js';
import type { StoredTrial, TrialReader } from '../trials/trial-reader.js';

export interface TrialPassages {
  scenario_id: string;
  trial: number;
  passages: Passage[];
}

type TrialRow = Omit<TrialPassages, 'passages'> & { title: string | null; body: unknown };

/** What search finds of each trial of these scenarios, in their order. */
export async function readPassages(
  db: Database,
  reader: TrialReader,
  { orgId, id }: { orgId: string; id: string },
  scenarioIds: readonly string[],
): Promise<TrialPassages[]> {
  const rows = await db.query<TrialRow>(
    orgId,
    Prisma.sql`
      SELECT t.* FROM unnest(${scenarioIds}::text[]) WITH ORDINALITY asked (id, place),
           LATERAL (SELECT scenario_id, trial, title, body FROM results
                    WHERE revision_id = ${id} AND scenario_id = asked.id OFFSET 0) t
      ORDER BY asked.place, t.trial`,
  );
  const opened = await reader.open(orgId, id, { scenarioIds, allEvidence: true });
  const byKey = new Map(opened.map((trial) => [keyOf(trial), trial]));
  const trials: TrialPassages[] = [];
  for (const row of rows) {
    const stored = byKey.get(keyOf(row));
    const conversation = stored?.open.conversation() ?? null;
    const hasRequest = conversation?.turns.some(({ role }) => role === 'user') ?? false;
    const passages = listPassages({
      ...row,
      body: VerdictBody.parse(row.body),
      conversation,
      inputs: stored && !hasRequest ? await readInputs(stored) : [],
      outputs: stored ? readOutputs(stored) : [],
    });
    trials.push({ scenario_id: row.scenario_id, trial: row.trial, passages });
  }
  return trials;
}

async function readInputs({ files, source }: StoredTrial): Promise<string[]> {
  const paths = files
    .filter((file) => file.role === 'input' && !file.record && isText(file))
    .map(({ path }) => path);
  if (paths.length === 0) return [];
  const inputs = source.files.filter(({ path }) => paths.includes(path));
  const records = await RecordSet.load(source, inputs);
  return paths.map((path) => listStrings(valueOf(records.parse(path))).join(' | '));
}

/** Such as what a unit test printed. */
function readOutputs({ open }: StoredTrial): string[] {
  return (open.parts ?? [])
    .filter(({ role, path }) => role === 'output' && path.endsWith('.txt'))
    .map(({ bytes }) => new TextDecoder().decode(bytes));
}

function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return (Array.isArray(value) ? value : Object.values(asFields(value) ?? {})).flatMap(listStrings);
}
