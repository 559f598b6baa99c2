import { Injectable } from '@nestjs/common';
import { type Idempotency, once, type Principal, ProjectsService, recordAudit } from '#identity';
import { isUuid, newestFirst, type Rows, type Tx } from '#platform';
import {
  AppError,
  MAX_WAIVER_DAYS,
  type NewWaiver,
  notFound,
  type Page,
  Waiver,
  type WaiverParams,
  type WaiverQuery,
} from '#protocol';
import { listProjectAgents, requireAgent } from '#sync';
import { requireOnlyAgent } from '../only-agent.js';
import { requireKnownScenario } from './known-scenario.js';
import { inState, presentWaiver } from './waiver-rows.js';

const DAY_MS = 24 * 3600 * 1000;

@Injectable()
export class WaiversService {
  constructor(private readonly projects: ProjectsService) {}

  list(caller: Principal, projectId: string, query: WaiverQuery): Promise<Page<Waiver>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = newestFirst(query);
      const where = {
        projectId: project.id,
        agent: query.agent,
        scenarioId: query.scenario,
        ...(query.state && inState(query.state, new Date())),
      };
      const rows = await tx.gateWaiver.findMany(paging.select(where));
      return paging.toPage(rows, presentWaiver);
    });
  }

  /** Whoever grants a waiver is its approver: a name typed in would prove nothing. */
  grant(caller: Principal, projectId: string, asked: NewWaiver, key: Idempotency): Promise<Waiver> {
    return this.projects.within(caller, projectId, (tx, project) =>
      once(tx, caller, key, Waiver, async () => {
        const agent = await chooseAgent(tx, project, asked.agent);
        await requireKnownScenario(tx, project, agent, asked.scenario_id);
        const row = await tx.gateWaiver.create({
          data: {
            orgId: project.orgId,
            projectId: project.id,
            expiresAt: checkExpiry(asked.expires_at),
            agent,
            scenarioId: asked.scenario_id,
            coversCompromise: asked.covers_compromise,
            reason: asked.reason,
            approver: caller.actor,
          },
        });
        return audit(tx, caller, 'waiver.grant', row);
      }),
    );
  }

  revoke(caller: Principal, params: WaiverParams): Promise<Waiver> {
    return this.projects.within(caller, params.project, async (tx, project) => {
      if (!isUuid(params.waiver)) throw notFound('waiver');
      const where = { id: params.waiver, projectId: project.id };
      const { count } = await tx.gateWaiver.updateMany({
        where: { ...where, revokedAt: null },
        data: { revokedAt: new Date(), revokedBy: caller.actor },
      });
      const row = await tx.gateWaiver.findFirst({ where });
      if (!row) throw notFound('waiver');
      return count === 0 ? presentWaiver(row) : audit(tx, caller, 'waiver.revoke', row);
    });
  }
}

function checkExpiry(timestamp: string): Date {
  const expiresAt = new Date(timestamp);
  const days = (expiresAt.getTime() - Date.now()) / DAY_MS;
  if (days > 0 && days <= MAX_WAIVER_DAYS) return expiresAt;
  const detail = `expires_at: it must be in the future, and within ${MAX_WAIVER_DAYS} days.`;
  throw new AppError('invalid_request', detail);
}

async function chooseAgent(
  tx: Tx,
  project: Rows.Project,
  named: NewWaiver['agent'],
): Promise<string | null> {
  if (named === null) return null;
  if (named !== undefined) return (await requireAgent(tx, project, named)).localId;
  return requireOnlyAgent(await listProjectAgents(tx, project.id));
}

async function audit(
  tx: Tx,
  caller: Principal,
  action: `waiver.${string}`,
  row: Rows.GateWaiver,
): Promise<Waiver> {
  const waiver = presentWaiver(row);
  const { agent, reason, expires_at, covers_compromise } = waiver;
  await recordAudit(tx, caller, {
    action,
    target: { type: 'waiver', id: row.id, name: row.scenarioId },
    projectId: row.projectId,
    details: { agent, reason, expires_at, covers_compromise },
  });
  return waiver;
}
