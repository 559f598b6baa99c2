import {
  agentTreeOf,
  isStrayProjectFile,
  measureRunRecords,
  type ProjectFolder,
  strayFile,
} from '#formats';
import { AppError, folderOf, joinPath, type Limits } from '#protocol';
import type { Output } from '../output/output.js';
import { createChunkCache } from './chunk-cache.js';
import type { LocalRun } from './local-runs.js';
import { hashTree, type LocalTree } from './local-tree.js';
import type { StatCache } from './stat-cache.js';
import { walk, type Walked, type WalkOptions, warningsAt } from './walk.js';
import type { LocalAgent, Workspace } from './workspace.js';

/** Divides a workspace into the trees that are synced. Each method throws why its tree cannot be. */
export class TreeScanner {
  private readonly cache = createChunkCache();

  constructor(
    private readonly limits: Limits,
    private readonly out: Pick<Output, 'warn'>,
  ) {}

  /** It always reads the files. `stats` is only told what they hashed to. */
  scanRun(run: LocalRun, stats?: StatCache): LocalTree {
    const walked = this.list(run, { inRun: true });
    const limit = this.limits.max_run_record_bytes;
    if (measureRunRecords(walked.files, this.limits) <= limit) {
      const hash = (): LocalTree => hashTree(run, walked.files, this.limits, this.cache);
      return stats ? stats.note(run.path, walked, hash) : hash();
    }
    throw new AppError(
      'records_too_large',
      `Its records are past max_run_record_bytes, which is ${limit}.`,
    );
  }

  scanAgent(
    workspace: Workspace,
    agent: LocalAgent,
  ): { definitions: LocalTree; profiles: LocalTree } {
    const place = { path: agent.path, folder: workspace.resolve(agent.path) };
    const { files } = this.list(place, {
      inRun: false,
      isElsewhere: (path, isFolder) => isFolder && folderOf(path) === 'runs',
    });
    const part = (name: string): LocalTree =>
      hashTree(
        place,
        files.filter(({ path }) => agentTreeOf(path) === name),
        this.limits,
      );
    return { definitions: part('definitions'), profiles: part('profiles') };
  }

  /** The project's folder without its agents, and the files at the top of the workspace. */
  scanProjectFiles(workspace: Workspace, project: ProjectFolder): LocalTree {
    const agents = joinPath(project.path, 'agents');
    const { projectIds } = workspace.settings;
    const selectsAnother =
      projectIds.length > 0 &&
      ![project.id, ...project.aliases].some((id) => projectIds.includes(id));
    const isElsewhere = (path: string, isFolder: boolean): boolean => {
      if (path === 'settings.json') return selectsAnother;
      if (!isFolder) return false;
      const isInProject = project.path !== '' && `${path}/`.startsWith(`${project.path}/`);
      return folderOf(path) === agents || !(isInProject || `${agents}/`.startsWith(`${path}/`));
    };
    const place = { path: '', folder: workspace.folder };
    const { files } = this.list(place, { inRun: false, isElsewhere });
    for (const { path } of files.filter((file) => isStrayProjectFile(file.path))) {
      this.out.warn(strayFile(path));
    }
    return hashTree(place, files, this.limits);
  }

  private list(place: { path: string; folder: string }, options: WalkOptions): Walked {
    const walked = walk(place.folder, options);
    for (const warning of warningsAt(place.path, walked)) this.out.warn(warning);
    return walked;
  }
}
