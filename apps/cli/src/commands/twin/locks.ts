import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { LockedSpec, SpecUnlocked } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, count, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { ensureProject, requireProject } from './receipt-project.js';
import { readWorldFile } from '../../recorder/world-file.js';

export async function lockSpec(context: Context, world: string): Promise<CommandResult> {
  const { file } = readWorldFile(context, { world });
  const project = await ensureProject(context, Server.connect(context));
  const text = readFileSync(resolve(context.cwd, file), 'utf8');
  const spec = await project.server.post(LockedSpec, project.path('/locked-specs'), { text });
  context.out.say(
    plain(`Locked ${spec.name} in ${project.info.local_id}, with ${count(spec.checks, 'check')}.`),
  );
  return { ok: true, spec };
}

export async function unlockSpec(context: Context, name: string): Promise<CommandResult> {
  const project = await requireProject(context);
  const path = project.path(route`/locked-specs/${name}`);
  const { unlocked } = await project.server.delete(SpecUnlocked, path);
  context.out.say(plain(unlocked ? `Unlocked ${name}.` : `No spec is locked as ${name}.`));
  return { ok: true, unlocked };
}

export async function listLocks(context: Context): Promise<CommandResult> {
  const project = await requireProject(context);
  const specs = await project.server.list(LockedSpec, project.path('/locked-specs'));
  const rows = specs.map((spec) => ({
    name: clip(spec.name, 60),
    world: clip(spec.world, 60),
    checks: spec.checks,
    digest: spec.spec_digest.slice(0, 12),
    'locked by': clip(spec.locked_by.name, 40),
    when: spec.locked_at,
  }));
  context.out.list(rows, 'No spec is locked.');
  return { ok: true, specs };
}
