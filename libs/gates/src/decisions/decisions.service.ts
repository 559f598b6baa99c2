import { Injectable } from '@nestjs/common';
import { type Principal, ProjectsService } from '#identity';
import { Database, isUuid, newestFirst, type Rows } from '#platform';
import {
  type Decision,
  type DecisionChanges,
  type DecisionQuery,
  DecisionSummary,
  DsseEnvelope,
  notFound,
  type Page,
} from '#protocol';
import { compareWithBaselines } from './decision-changes.js';
import { presentDecision } from './decision-rows.js';

@Injectable()
export class DecisionsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
  ) {}

  list(caller: Principal, projectId: string, query: DecisionQuery): Promise<Page<DecisionSummary>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const isOfSubject = query.subject !== undefined || query.agent !== undefined;
      const paging = newestFirst(query);
      const where = {
        projectId: project.id,
        passed: query.decision && query.decision === 'pass',
        subjects: isOfSubject ? { some: { subjectId: query.subject, agent: query.agent } } : {},
        commit: query.commit,
      };
      const rows = await tx.gateDecision.findMany({
        ...paging.select(where),
        select: { id: true, summary: true },
      });
      return paging.toPage(rows, (row) => DecisionSummary.parse(row.summary));
    });
  }

  async get(caller: Principal, id: string): Promise<Decision> {
    return presentDecision(await this.require(caller, id));
  }

  async getChanges(caller: Principal, id: string): Promise<DecisionChanges> {
    const decision = await this.get(caller, id);
    return this.db.inTenant(caller.orgId, (tx) => compareWithBaselines(tx, decision));
  }

  async getAttestation(caller: Principal, id: string): Promise<DsseEnvelope> {
    return DsseEnvelope.parse((await this.require(caller, id)).envelope);
  }

  private require(caller: Principal, id: string): Promise<Rows.GateDecision> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const row = isUuid(id) ? await tx.gateDecision.findUnique({ where: { id } }) : null;
      if (!row) throw notFound('decision');
      await this.projects.require(tx, caller, row.projectId);
      return row;
    });
  }
}
