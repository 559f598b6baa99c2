import { listClusters, presentGroup } from '#core';
import type { Tx } from '#platform';
import { type FailureGroups, mustGet } from '#protocol';
import { findRevisionWithRun, listFailures, readExamples, type ScenarioKey } from '#runs';
import { findAgent } from '#sync';
import { loadAnalyses } from '../analyses/analysis-rows.js';
import { type Source, traceGroups } from './trace-groups.js';

/** Groups the failures of these revisions together, or `only` some of them. */
export async function loadGroups(
  tx: Tx,
  revisionIds: readonly string[],
  only?: readonly ScenarioKey[],
): Promise<FailureGroups> {
  const sources = await loadSources(tx, revisionIds);
  const wanted = only && new Set(only.map(keyOf));
  const failures = (await listFailures(tx, [...sources.keys()]))
    .filter((row) => wanted?.has(keyOf(row)) ?? true)
    .map((row) => {
      const source = mustGet(sources, row.revision_id);
      return { ...row, source, agent: source.agent.localId, profile: source.profileId };
    });
  const { listed, unlisted } = listClusters(failures);
  const past = await traceGroups(tx, listed, [...sources.values()]);

  const rows = await readExamples(
    tx,
    listed.map(({ example }) => example),
  );
  const examples = new Map(rows.map((row) => [keyOf(row), row]));
  const analyses = await loadAnalyses(tx, revisionIds);
  const groups = listed.flatMap((cluster) => {
    // A purge or a review may have come between the two reads.
    const example = examples.get(keyOf(cluster.example));
    if (!example) return [];
    const analysis = analyses.get(`${example.revision_id}/${cluster.id}`) ?? null;
    return { ...presentGroup(cluster, example), ...past.get(cluster.id), analysis };
  });
  return { groups, unlisted };
}

async function loadSources(tx: Tx, revisionIds: readonly string[]): Promise<Map<string, Source>> {
  const sources = new Map<string, Source>();
  for (const id of revisionIds) {
    const revision = await findRevisionWithRun(tx, id);
    const agent = revision && (await findAgent(tx, revision.run.agentId));
    if (revision && agent) sources.set(id, { ...revision, agent });
  }
  return sources;
}

function keyOf({ revision_id: revisionId, scenario_id: id }: ScenarioKey): string {
  return `${revisionId}/${id}`;
}
