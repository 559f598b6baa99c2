import { DEFAULT_GATE_SETTINGS } from '#core';
import { GatePolicy, GateSettings } from '#protocol';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { clip, colors, plain, table } from '../../output/text.js';
import { HostedProject } from '../../server/hosted-project.js';
import { Server } from '../../server/server.js';
import {
  chooseHostedProject,
  requireHostedProject,
  requireSynced,
} from '../choose-hosted-project.js';
import { readSettingFlags } from './setting-flags.js';

const SETTINGS = GateSettings.keyof().options;

export interface PolicyOptions {
  reset?: boolean;
  note?: string;
}

export async function showPolicy(context: Context, version?: string): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  return show(context, await project.server.get(GatePolicy, project.path('/policy'), { version }));
}

export async function setPolicy(context: Context, options: PolicyOptions): Promise<CommandResult> {
  const settings = { ...(options.reset && DEFAULT_GATE_SETTINGS), ...readSettingFlags(options) };
  if (Object.keys(settings).length === 0) {
    throw new CliError('usage', 'No setting was given.', 'See `rookery policy set --help`.');
  }
  // A policy is best set before the first run is gated, and so before the first sync.
  const server = Server.connect(context);
  const chosen = await chooseHostedProject(context, server);
  const project =
    chosen.local && !chosen.hosted
      ? await HostedProject.create(server, chosen.local.project)
      : requireSynced(chosen);
  const path = project.path('/policy');
  const body = { settings, note: options.note };
  return show(context, await server.patch(GatePolicy, path, body));
}

export async function listPolicyVersions(context: Context): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const versions = await project.server.list(GatePolicy, project.path('/policy/versions'));
  const rows = versions.map(({ version, settings, created_at, created_by, note }, index) => {
    const before = versions[index + 1]?.settings ?? DEFAULT_GATE_SETTINGS;
    const changes = SETTINGS.filter((name) => word(settings[name]) !== word(before[name])).map(
      (name) => `${name}: ${clip(word(settings[name]), 40)}`,
    );
    const by = plain(created_by?.name ?? '');
    return [version, created_at ?? '', by, changes.join('\n'), clip(note ?? '', 60)];
  });
  context.out.say(
    rows.length === 0
      ? 'The project has the default policy.'
      : table(['Version', 'Saved', 'By', 'Changed', 'Note'], rows),
  );
  return { ok: true, versions };
}

function show({ out }: Context, policy: GatePolicy): CommandResult {
  const rows = SETTINGS.map((name) => {
    const value = word(policy.settings[name]);
    const shown = clip(value, 40);
    const isDefault = value === word(DEFAULT_GATE_SETTINGS[name]);
    return [
      name,
      isDefault ? shown : colors.bold(shown),
      GateSettings.shape[name].description ?? '',
    ];
  });
  const origin = policy.created_by ? `saved by ${plain(policy.created_by.name)}` : 'the default';
  out.say(
    `Policy version ${policy.version}, ${origin}\n${table(['Setting', 'Value', 'Meaning'], rows)}`,
  );
  return { ok: true, policy };
}

function word(value: GateSettings[keyof GateSettings]): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const text = Array.isArray(value) ? value.join(', ') : String(value ?? '');
  return text === '' ? 'none' : text;
}
