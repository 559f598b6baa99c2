import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { DEFAULT_GATE_SETTINGS } from '#core';
import { type Principal, ProjectsService, recordAudit } from '#identity';
import { lock, pageBy, type Rows, type Tx } from '#platform';
import {
  Actor,
  AppError,
  type GatePolicy,
  type GatePolicyChange,
  type GatePolicyQuery,
  GateSettingChanges,
  GateSettings,
  notFound,
  Ordinal,
  type Page,
  type PageQuery,
} from '#protocol';

const DEFAULT_POLICY: GatePolicy = {
  version: 0,
  settings: DEFAULT_GATE_SETTINGS,
  note: null,
  created_by: null,
  created_at: null,
};

export async function currentPolicy(tx: Tx, projectId: string): Promise<GatePolicy> {
  const row = await tx.gatePolicy.findFirst({ where: { projectId }, orderBy: { version: 'desc' } });
  return row ? present(row) : DEFAULT_POLICY;
}

@Injectable()
export class PolicyService {
  constructor(private readonly projects: ProjectsService) {}

  get(caller: Principal, projectId: string, { version }: GatePolicyQuery): Promise<GatePolicy> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      if (version === undefined) return currentPolicy(tx, project.id);
      if (version === 0) return DEFAULT_POLICY;
      const row = await tx.gatePolicy.findFirst({ where: { projectId: project.id, version } });
      if (!row) throw notFound('policy version');
      return present(row);
    });
  }

  listVersions(caller: Principal, projectId: string, query: PageQuery): Promise<Page<GatePolicy>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = pageBy(query, 'version', 'desc', Ordinal);
      const rows = await tx.gatePolicy.findMany(paging.select({ projectId: project.id }));
      return paging.toPage(rows, present);
    });
  }

  /** A change that changes nothing makes no version, so it is safe to repeat. */
  change(caller: Principal, projectId: string, change: GatePolicyChange): Promise<GatePolicy> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      await lock(tx, `gate-policy:${project.id}`);
      const current = await currentPolicy(tx, project.id);
      const settings = { ...current.settings, ...change.settings };
      const changed = GateSettings.keyof().options.filter(
        (name) => !isDeepStrictEqual(settings[name], current.settings[name]),
      );
      if (changed.length === 0) return current;
      if ((change.base_version ?? current.version) !== current.version) {
        throw new AppError('policy_changed', `The policy is now at version ${current.version}.`);
      }

      const version = current.version + 1;
      const row = await tx.gatePolicy.create({
        data: {
          orgId: project.orgId,
          projectId: project.id,
          version,
          settings,
          note: change.note,
          createdBy: caller.actor,
        },
      });
      await recordAudit(tx, caller, {
        action: 'policy.update',
        target: { type: 'policy', id: project.id, name: `version ${version}` },
        projectId: project.id,
        details: Object.fromEntries(
          changed.map((name) => [name, { from: current.settings[name], to: settings[name] }]),
        ),
      });
      return present(row);
    });
  }
}

function present(row: Rows.GatePolicy): GatePolicy {
  return {
    version: row.version,
    // A setting added after this version was saved has its default.
    settings: { ...DEFAULT_GATE_SETTINGS, ...GateSettingChanges.parse(row.settings) },
    note: row.note,
    created_by: Actor.parse(row.createdBy),
    created_at: row.createdAt.toISOString(),
  };
}
