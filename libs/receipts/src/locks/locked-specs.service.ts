import { Injectable } from '@nestjs/common';
import { type Principal, ProjectsService, recordAudit } from '#identity';
import { pageBy, type Rows, startingWith, type Tx } from '#platform';
import {
  Actor,
  AppError,
  type LockedSpec,
  type LockedSpecDetail,
  type LockedSpecParams,
  Name,
  type NewLockedSpec,
  notFound,
  type Page,
  type PageQuery,
  type SpecUnlocked,
} from '#protocol';
import { countChecks, readSpecText, type Spec } from '#twin';
import { verifyReceiptsAgain } from '../verify/verify-receipt.job.js';
import { holdLocks } from './lock-rows.js';

@Injectable()
export class LockedSpecsService {
  constructor(private readonly projects: ProjectsService) {}

  list(caller: Principal, projectId: string, query: PageQuery): Promise<Page<LockedSpec>> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const paging = pageBy(query, 'name', 'asc', Name);
      const where = { projectId: project.id };
      const rows = await tx.lockedSpec.findMany({ ...paging.select(where), omit: { text: true } });
      return paging.toPage(rows, present);
    });
  }

  get(caller: Principal, params: LockedSpecParams): Promise<LockedSpecDetail> {
    return this.projects.within(caller, params.project, async (tx, project) => {
      const row = await findByName(tx, project.id, params.spec);
      if (!row) throw notFound('locked spec');
      return { ...present(row), text: row.text };
    });
  }

  /** Replaces the lock of the same name. Locking what is already locked changes nothing. */
  lock(caller: Principal, projectId: string, { text }: NewLockedSpec): Promise<LockedSpec> {
    return this.projects.within(caller, projectId, async (tx, project) => {
      const spec = requireLockable(text);
      await holdLocks(tx, project.id);
      const earlier = await findByName(tx, project.id, spec.name);
      if (earlier?.digest === spec.digest) return present(earlier);

      if (earlier) await remove(tx, earlier);
      const row = await tx.lockedSpec.create({
        data: {
          orgId: project.orgId,
          projectId: project.id,
          name: spec.name,
          world: spec.world.name,
          text: spec.text,
          digest: spec.digest,
          checks: countChecks(spec.world),
          lockedBy: caller.actor,
        },
      });
      await gradeAgain(tx, row);
      await audit(tx, caller, 'spec.lock', row, { replaced: earlier?.digest ?? null });
      return present(row);
    });
  }

  unlock(caller: Principal, params: LockedSpecParams): Promise<SpecUnlocked> {
    return this.projects.within(caller, params.project, async (tx, project) => {
      await holdLocks(tx, project.id);
      const row = await findByName(tx, project.id, params.spec);
      if (!row) return { unlocked: false };
      await remove(tx, row);
      await audit(tx, caller, 'spec.unlock', row);
      return { unlocked: true };
    });
  }
}

function requireLockable(text: string): Spec {
  const read = readSpecText(text);
  if (!read.ok) throw new AppError('invalid_spec', read.problem);
  if (countChecks(read.value.world) > 0) return read.value;
  throw new AppError('invalid_spec', 'The world has no check to lock.');
}

function findByName(tx: Tx, projectId: string, name: string): Promise<Rows.LockedSpec | null> {
  return tx.lockedSpec.findUnique({ where: { projectId_name: { projectId, name } } });
}

async function remove(tx: Tx, row: Rows.LockedSpec): Promise<void> {
  await tx.lockedSpec.delete({ where: { id: row.id } });
  await gradeAgain(tx, row);
}

/** Every receipt that the lock may cover is pending from this commit on, so no old pass is seen. */
async function gradeAgain(
  tx: Tx,
  { orgId, projectId, name, world }: Rows.LockedSpec,
): Promise<void> {
  const OR = [{ world }, { scenario: startingWith(`${name}@`) }];
  await verifyReceiptsAgain(tx, orgId, { projectId, OR });
}

function audit(
  tx: Tx,
  caller: Principal,
  action: 'spec.lock' | 'spec.unlock',
  { id, name, projectId, digest }: Rows.LockedSpec,
  details: { replaced?: string | null } = {},
): Promise<void> {
  return recordAudit(tx, caller, {
    action,
    target: { type: 'locked_spec', id, name },
    projectId,
    details: { spec_digest: digest, ...details },
  });
}

function present(row: Omit<Rows.LockedSpec, 'text'>): LockedSpec {
  return {
    id: row.id,
    name: row.name,
    world: row.world,
    spec_digest: row.digest,
    checks: row.checks,
    locked_by: Actor.parse(row.lockedBy),
    locked_at: row.lockedAt.toISOString(),
  };
}
