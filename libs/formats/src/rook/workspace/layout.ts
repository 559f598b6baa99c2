import { MAX_NAME_LENGTH } from '#protocol';

export const WORKSPACE_FOLDER = '.testmuai/rook';
export const PROJECT_FILE = 'project.yaml';
export const AGENT_FILE = 'agent.yaml';
export const FINDINGS_FILE = 'findings.yaml';
export const COVERAGE_GAPS_FILE = 'coverage-gaps.yaml';
/** Ends the name of a file that Rookery is still writing, or was when it was killed. */
export const DRAFT_SUFFIX = '.rookery-draft';

export type DefinitionKind = 'agent' | 'feature' | 'scenario' | 'profile';

export interface AgentPlace {
  agent: string;
  /** The agent's folder, from the workspace folder. */
  agentPath: string;
}

const NAME = `[^/]{1,${MAX_NAME_LENGTH}}`;
const AGENT_PATH = `((?:projects/${NAME}/)?agents/(${NAME}))`;
const AGENT_FOLDER = new RegExp(`^${AGENT_PATH}$`);
const RUN_FOLDER = new RegExp(`^${AGENT_PATH}/runs/(${NAME})$`);

export function parseAgentPath(path: string): AgentPlace | null {
  const [, agentPath, agent] = AGENT_FOLDER.exec(path) ?? [];
  return agentPath && agent ? { agent, agentPath } : null;
}

export function parseRunPath(path: string): (AgentPlace & { folder: string }) | null {
  const [, agentPath, agent, folder] = RUN_FOLDER.exec(path) ?? [];
  return agentPath && agent && folder ? { agent, agentPath, folder } : null;
}

/** From the agent's folder. */
export function profilePath(id: string): string {
  return `profiles/${id}.yaml`;
}

export function featurePath(id: string): string {
  return `features/${id}.yaml`;
}

export function scenarioPath(id: string): string {
  return `scenarios/${id}.yaml`;
}

/** What a file defines, by its path from the agent's folder. */
export function definitionKindOf(path: string): DefinitionKind | null {
  if (path === AGENT_FILE) return 'agent';
  if (/^features\/[^/]+\.ya?ml$/i.test(path)) return 'feature';
  if (/^scenarios\/([^./][^/]*\/)*[^/]+\.ya?ml$/i.test(path)) return 'scenario';
  return /^profiles\/[^/]+\.ya?ml$/i.test(path) ? 'profile' : null;
}

/** A version pins the agent, its features and its scenarios; the rest is revised apart. */
export function agentTreeOf(path: string): 'definitions' | 'profiles' {
  const isPinned = path === AGENT_FILE || /^(features|scenarios)\//.test(path);
  return isPinned ? 'definitions' : 'profiles';
}

const EXPECTED_BESIDE_DEFINITIONS =
  /^(findings\.yaml|coverage-gaps\.yaml|history\.jsonl|profiles\/active|(scripts|history)\/.+)$/s;

/** Whether Rook has no use for a file of an agent's folder. */
export function isStrayAgentFile(path: string): boolean {
  return definitionKindOf(path) === null && !EXPECTED_BESIDE_DEFINITIONS.test(path);
}

/** The same for a file that belongs to no agent, by its path from the workspace folder. */
export function isStrayProjectFile(path: string): boolean {
  return !/^(settings\.json|\.gitignore|schemas\/[^/]+|projects\/[^/]+\/(project\.yaml|active))$/.test(
    path,
  );
}

/**
 * Whether a file or folder stays on its machine, by its path within a tree. Case is ignored
 * because some file systems ignore it, and `pull` must not write these either.
 */
export function isNeverSent(path: string, options: { inRun: boolean; isFolder: boolean }): boolean {
  const segments = path.toLowerCase().split(/[/\\]/);
  const file = options.isFolder ? '' : (segments.pop() ?? '');
  const isPrivateFolder = (name: string, index: number): boolean => {
    const isAnId = ['scenarios', 'projects'].includes(segments[index - 1] ?? '');
    return name === '.git' || name === '.env' || (['cache', 'jobs'].includes(name) && !isAnId);
  };
  if (segments.some(isPrivateFolder)) return true;
  if (['.git', 'state.json'].includes(file) || /^\.env(\.|$)/.test(file)) return true;
  return file.endsWith(DRAFT_SUFFIX) || (!options.inRun && file.endsWith('.log'));
}

/**
 * Whether a file of a repository is something that Rook writes while it works, or a choice such as
 * the active profile, and so no part of the code under test.
 */
export function isWorkspaceState(path: string): boolean {
  const inside = `/${path}`.split(`/${WORKSPACE_FOLDER}/`)[1];
  if (inside === undefined) return false;
  const file = new RegExp(`^${AGENT_PATH}/(.+)$`, 's').exec(inside)?.[3] ?? '';
  return definitionKindOf(file) === null && !file.startsWith('scripts/');
}
