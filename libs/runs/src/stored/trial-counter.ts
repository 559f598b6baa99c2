import type { Passes } from '#core';
import type { Tx } from '#platform';
import { batches, groupBy, type Result } from '#protocol';

type Scenario = Pick<Result, 'scenario_id' | 'definition_digest'>;

/** The scenarios, by their place in the question, for which one trial of a revision ended alike. */
interface Decided {
  revisionId: string;
  hasPassed: boolean;
  places: number[];
}

/**
 * Counts the decided trials of some scenarios, each under its own definition. A decision asks about
 * many overlapping stretches of history, so each revision is read once.
 */
export class TrialCounter {
  private readonly byRevision = new Map<string, Decided[]>();

  constructor(
    private readonly tx: Tx,
    private readonly scenarios: readonly Scenario[],
  ) {}

  /**
   * By scenario id: its first `most` trials in revisions that are given newest first. A scenario
   * with none is left out.
   */
  async countLatest(revisionIds: readonly string[], most: number): Promise<Map<string, Passes>> {
    const counts = this.scenarios.map(({ scenario_id: id }) => ({ id, passed: 0, total: 0 }));
    for (const batch of batches(revisionIds, { maxItems: most })) {
      for (const { hasPassed, places } of await this.read(batch)) {
        for (const place of places) {
          const count = counts[place];
          if (!count || count.total === most) continue;
          count.total++;
          if (hasPassed) count.passed++;
        }
      }
      if (counts.every(({ total }) => total === most)) break;
    }
    const tried = counts.filter(({ total }) => total > 0);
    return new Map(tried.map(({ id, ...passes }) => [id, passes]));
  }

  private async read(revisionIds: readonly string[]): Promise<Decided[]> {
    const unread = revisionIds.filter((id) => !this.byRevision.has(id));
    const rows = unread.length > 0 ? await listDecided(this.tx, unread, this.scenarios) : [];
    const found = groupBy(rows, (row) => row.revisionId);
    for (const id of unread) this.byRevision.set(id, found.get(id) ?? []);
    return revisionIds.flatMap((id) => this.byRevision.get(id) ?? []);
  }
}

/** `OFFSET 0` keeps each look-up on an index, whatever the planner's statistics say. */
function listDecided(
  tx: Tx,
  revisionIds: readonly string[],
  scenarios: readonly Scenario[],
): Promise<Decided[]> {
  const ids = scenarios.map((one) => one.scenario_id);
  const digests = scenarios.map((one) => one.definition_digest ?? '');
  return tx.$queryRaw`
    SELECT v.id AS "revisionId", t.outcome = 'passed' AS "hasPassed", json_agg(s.place - 1) AS places
    FROM unnest(${revisionIds}::uuid[]) v (id)
    CROSS JOIN LATERAL (
      SELECT scenario_id, trial, outcome, coalesce(definition_digest, '') AS digest FROM results
      WHERE revision_id = v.id AND NOT carried AND outcome IN ('passed', 'failed') OFFSET 0
    ) t
    JOIN unnest(${ids}::text[], ${digests}::text[]) WITH ORDINALITY s (id, digest, place)
      ON s.id = t.scenario_id AND s.digest = t.digest
    GROUP BY v.id, t.trial, t.outcome ORDER BY t.trial`;
}
