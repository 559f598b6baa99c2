import { HOOK_PHASES, type Profile, requiredVariables, ruleFor } from '#formats';
import type { CommandResult, Context } from '../../context.js';
import { plain, table } from '../../output/text.js';
import { ACTIVE_PROFILE, Suite } from '../../runner/suite.js';
import { writeInside } from '../../workspace/write-inside.js';

interface ProfileSummary extends Pick<Profile, 'id' | 'name' | 'variables' | 'problems'> {
  rule: string;
  hooks: string[];
}

function summarise(profile: Profile): ProfileSummary {
  return {
    id: profile.id,
    name: profile.name,
    rule: ruleFor(profile),
    hooks: HOOK_PHASES.filter((phase) => profile.hooks[phase]),
    variables: requiredVariables(profile),
    problems: profile.problems,
  };
}

/** Names variables, and never shows their values. */
export function showProfile(context: Context, id: string | undefined): CommandResult {
  const suite = Suite.open(context);
  const found = suite.requireProfile(id);
  const scripts = Object.entries(found.hooks).map(([phase, { script, timeoutSeconds }]) => ({
    phase,
    script,
    timeout_seconds: timeoutSeconds,
  }));
  const { endpoint, concurrency } = found;
  const profile = { ...summarise(found), endpoint, concurrency, scripts };
  const rows = [
    ['Endpoint', endpoint ?? 'none'],
    ['Permission', profile.rule],
    ...scripts.map((hook) => [`Hook ${hook.phase}`, `${hook.script}, ${hook.timeout_seconds} s`]),
    ['Variables', profile.variables.join(', ') || 'none'],
    ['Concurrency', String(concurrency)],
    ...profile.problems.map((problem) => ['Problem', problem]),
  ];
  context.out.say(
    table(
      ['Profile', plain(found.id)],
      rows.map((row) => row.map(plain)),
    ),
  );
  return { ok: true, agent: suite.agent.id, profile };
}

export function listProfiles(context: Context): CommandResult {
  const suite = Suite.open(context);
  const all = suite.readProfiles();
  const active = suite.activeProfileId() ?? (all.length === 1 ? all[0]?.id : null);
  const profiles = all.map((profile) => ({ ...summarise(profile), active: profile.id === active }));
  const rows = profiles.map((profile) =>
    [
      profile.active ? '*' : '',
      profile.id,
      profile.rule,
      profile.hooks.join(', '),
      profile.variables.join(', '),
      profile.problems.join(' '),
    ].map(plain),
  );
  context.out.say(
    rows.length === 0
      ? `The agent ${plain(suite.agent.id)} has no profile.`
      : table(['', 'Profile', 'Permission', 'Hooks', 'Variables', ''], rows),
  );
  return { ok: true, agent: suite.agent.id, profiles };
}

export async function useProfile(context: Context, id: string): Promise<CommandResult> {
  const suite = Suite.open(context);
  const profile = suite.requireProfile(id);
  const pointer = `${suite.agent.path}/${ACTIVE_PROFILE}`;
  await writeInside(suite.workspace.folder, pointer, [Buffer.from(`${profile.id}\n`)]);
  context.out.say(plain(`The agent ${suite.agent.id} now runs with the profile ${profile.id}.`));
  return { ok: true, agent: suite.agent.id, profile: profile.id };
}
