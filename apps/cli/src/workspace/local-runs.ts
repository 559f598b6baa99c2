import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { valueOf } from '#core';
import {
  Formats,
  identifyRun,
  isImportHeader,
  parseRunPath,
  type ProjectFolder,
  readRunHeader,
  RUN_FILE,
  type RunHeader,
} from '#formats';
import { baseName, comparePaths, DEFAULT_LIMITS, joinPath, mustGet, type Warning } from '#protocol';
import { CliError } from '../cli-error.js';
import type { Context } from '../context.js';
import { isEmptyFolder, isSymlink, listEntries, readFields, readSmallFile } from './folders.js';
import type { LocalAgent, Workspace } from './workspace.js';

const CLOCK_SLACK_MS = 2000;

export interface LocalRun {
  agent: string;
  /** From the workspace folder, which is where `pull` puts it. */
  path: string;
  /** Where it is on this machine. */
  folder: string;
  header: RunHeader;
}

export interface LocalRuns {
  /** Oldest first. */
  runs: LocalRun[];
  warnings: Warning[];
}

export function listLocalRuns(workspace: Workspace, agents: readonly LocalAgent[]): LocalRuns {
  const found: LocalRuns = { runs: [], warnings: [] };
  for (const agent of agents) {
    found.warnings.push(...findSkippedLinks(workspace, `${agent.path}/runs`));
    for (const entry of listEntries(workspace.resolve(`${agent.path}/runs`))) {
      const path = `${agent.path}/runs/${entry.name}`;
      if (!entry.isDirectory()) continue;

      const folder = workspace.resolve(path);
      // Git leaves empty folders behind, and one would pass for the newest run.
      if (isEmptyFolder(folder)) continue;
      const parsed = readFields(join(folder, RUN_FILE));
      const imported = parsed === null && readImportedHeader(folder);
      if (imported) {
        found.runs.push({ agent: agent.id, path, folder, header: imported });
        continue;
      }
      if (!parsed?.ok) {
        const problem = parsed?.problem ?? {
          code: 'file_missing',
          message: 'It is missing, so the run is incomplete.',
        };
        found.warnings.push({ path: `${path}/${RUN_FILE}`, ...problem });
      }
      const unparsed = parsed?.ok ? null : valueOf(readSmallFile(join(folder, RUN_FILE)));
      found.runs.push({
        agent: agent.id,
        path,
        folder,
        header: readRunHeader(entry.name, valueOf(parsed), unparsed ?? undefined),
      });
    }
  }
  return { ...found, runs: inOrder(found.runs) };
}

/** Of a run that was imported, and then pulled into this workspace. */
function readImportedHeader(folder: string): RunHeader | null {
  const name = listEntries(folder).find((entry) => isImportHeader(entry.name))?.name;
  if (name === undefined) return null;
  const format = new Formats().detect([{ path: name, size: 0 }]);
  const bytes = valueOf(readSmallFile(join(folder, name))) ?? undefined;
  const identity = identifyRun(format, basename(folder), bytes, DEFAULT_LIMITS);
  return { ...readRunHeader(basename(folder), null), ...identity };
}

/** A folder of agents or of runs that is a symlink, and the symlinks in it: runs may lie behind each. */
export function findSkippedLinks(workspace: Workspace, parent: string): Warning[] {
  const entries = listEntries(workspace.resolve(parent));
  const links = isSymlink(workspace.resolve(parent))
    ? [parent]
    : entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => `${parent}/${name}`);
  const message = 'It is a symlink, and is not followed.';
  return links.map((path) => ({ path, code: 'never_sent', message }));
}

/** A run folder that was copied out of its workspace. Its own files say whose it is. */
export function readLooseRun(
  { cwd, options }: Context,
  project: ProjectFolder,
  given: string,
): LocalRun {
  const folder = resolve(cwd, given);
  const remedy = `Name a run's own folder, with the ${RUN_FILE} that Rook wrote.`;
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new CliError('not_a_run', `${given} is not a folder.`, remedy);
  }
  const parsed = readFields(join(folder, RUN_FILE));
  if (!parsed?.ok) {
    throw new CliError(
      'not_a_run',
      `${join(given, RUN_FILE)}: ${parsed?.problem.message ?? 'It is missing.'}`,
      remedy,
    );
  }

  const header = readRunHeader(basename(folder), parsed.value);
  const agent = header.agentId ?? options.entity ?? '';
  const path = joinPath(project.path, `agents/${agent}/runs/${header.localId}`);
  if (parseRunPath(path)?.agent !== agent) {
    throw new CliError(
      'not_a_run',
      `${join(given, RUN_FILE)} has no usable id and agent_id.`,
      remedy,
    );
  }
  return { agent, path, folder, header };
}

/** A run dated after its files were written came from a wrong clock. Only the files can order those. */
function inOrder(runs: LocalRun[]): LocalRun[] {
  const written = new Map(runs.map((run) => [run, statSync(run.folder).mtimeMs]));
  const isAhead = (run: LocalRun): boolean =>
    Date.parse(run.header.startedAt ?? '') > mustGet(written, run) + CLOCK_SLACK_MS;
  runs.sort(oldestFirst);
  return runs.some(isAhead) ? runs.sort((a, b) => mustGet(written, a) - mustGet(written, b)) : runs;
}

/** Of two copies of a run, the one in the folder of its own name comes last, and so is the latest. */
function oldestFirst(a: LocalRun, b: LocalRun): number {
  const isInOwnFolder = (run: LocalRun): number =>
    Number(baseName(run.path) === run.header.localId);
  return (
    comparePaths(a.header.startedAt ?? '', b.header.startedAt ?? '') ||
    isInOwnFolder(a) - isInOwnFolder(b)
  );
}
