import { Injectable } from '@nestjs/common';
import { DecisionsService } from '#gates';
import type { Principal } from '#identity';
import { Database } from '#platform';
import type { AtRevision, Decision, FailureGroups, GatedScenario } from '#protocol';
import { listRunRevisions, RunsService } from '#runs';
import { loadGroups } from './load-groups.js';

@Injectable()
export class FailureGroupsService {
  constructor(
    private readonly db: Database,
    private readonly runs: RunsService,
    private readonly decisions: DecisionsService,
  ) {}

  ofRun(caller: Principal, runId: string, at: AtRevision): Promise<FailureGroups> {
    return this.runs.within(caller, runId, at, (tx, _, { id }) => loadGroups(tx, [id]));
  }

  /** Read from its runs and never stored with it, so a purge leaves nothing behind here. */
  async ofDecision(caller: Principal, id: string): Promise<FailureGroups> {
    const decision = await this.decisions.get(caller, id);
    // A decision made before runs were pooled has just its subject.
    const blamed = listBlamed(decision).map(({ run = decision.subject, scenario_id }) => ({
      run,
      scenario_id,
    }));
    return this.db.inTenant(caller.orgId, async (tx) => {
      const project = { id: decision.project_id, orgId: caller.orgId };
      const runIds = [...new Set(blamed.map(({ run }) => run.id))];
      const revisions = await listRunRevisions(tx, project, { runIds });
      const idOf = new Map(revisions.map((one) => [`${one.runId}/${one.number}`, one.id]));
      const keys = blamed.flatMap(({ run, scenario_id }) => {
        const revisionId = idOf.get(`${run.id}/${run.revision}`);
        return revisionId ? { revision_id: revisionId, scenario_id } : [];
      });
      return loadGroups(tx, [...new Set(keys.map((key) => key.revision_id))], keys);
    });
  }
}

/** A block on a rate or a statistic names no scenario, and then every tolerated one has a part. */
function listBlamed({ decision, scenarios }: Decision): GatedScenario[] {
  if (decision === 'pass') return [];
  const blocked = scenarios.filter(({ standing }) => standing === 'blocked');
  return blocked.length > 0
    ? blocked
    : scenarios.filter(({ standing }) => standing === 'tolerated');
}
