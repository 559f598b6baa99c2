import { asFields, isText, listPassages, type Passage, RecordSet, valueOf } from '#core';
import { type Database, Prisma } from '#platform';
import { groupBy, VerdictBody } from '#protocol';
import { keyOf } from '../trials/record-assessments.js';
import type { StoredTrial, TrialReader } from '../trials/trial-reader.js';

export interface TrialPassages {
  revision_id: string;
  scenario_id: string;
  trial: number;
  passages: Passage[];
}

type TrialRow = Omit<TrialPassages, 'passages'> & { title: string | null; body: unknown };

/** What search finds of each trial of these scenarios, in their order. They are of one project. */
export async function readPassages(
  db: Database,
  reader: TrialReader,
  orgId: string,
  scenarios: readonly { revision_id: string; id: string }[],
): Promise<TrialPassages[]> {
  const rows = await db.query<TrialRow>(
    orgId,
    Prisma.sql`
      SELECT t.*
      FROM unnest(${scenarios.map((one) => one.revision_id)}::uuid[], ${scenarios.map(({ id }) => id)}::text[])
           WITH ORDINALITY asked (revision_id, id, place),
           LATERAL (SELECT revision_id, scenario_id, trial, title, body FROM results
                    WHERE revision_id = asked.revision_id AND scenario_id = asked.id OFFSET 0) t
      ORDER BY asked.place, t.trial`,
  );
  const asked = Array.from(
    groupBy(scenarios, (one) => one.revision_id),
    ([revisionId, own]) => [revisionId, own.map(({ id }) => id)] as const,
  );
  const byKey = new Map<string, StoredTrial>();
  for (const [id, opened] of await reader.openAll(orgId, new Map(asked), { allEvidence: true })) {
    for (const trial of opened) byKey.set(`${id}/${keyOf(trial)}`, trial);
  }
  const trials: TrialPassages[] = [];
  for (const row of rows) {
    const { revision_id, scenario_id, trial } = row;
    const stored = byKey.get(`${revision_id}/${keyOf(row)}`);
    const conversation = stored?.open.conversation() ?? null;
    const hasRequest = conversation?.turns.some(({ role }) => role === 'user') ?? false;
    const passages = listPassages({
      ...row,
      body: VerdictBody.parse(row.body),
      conversation,
      inputs: stored && !hasRequest ? await readInputs(stored) : [],
      outputs: stored ? readOutputs(stored) : [],
    });
    trials.push({ revision_id, scenario_id, trial, passages });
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
