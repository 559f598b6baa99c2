import type { ProjectFolder } from '#formats';
import { folderOf, messageOf, type Project } from '#protocol';
import type { Output } from '../output/output.js';
import { listLocalRuns } from '../workspace/local-runs.js';
import type { Workspace } from '../workspace/workspace.js';
import { Folder, localId } from './folder.js';
import type { HostedOutcomes } from './hosted-outcomes.js';
import { type ReadAgent, readAgent } from './read-agent.js';
import { type LocalRunView, viewRun, withHostedOutcome } from './read-run.js';

export interface Contents {
  project: Project;
  agents: ReadAgent[];
  /** Newest first. */
  runs: LocalRunView[];
}

/** One project of a workspace, as last read. */
export class Catalogue {
  private contents: Promise<Contents> | null = null;
  /** By their folders' stamps, so that only a run that changed is verified again. */
  private known = new Map<string, LocalRunView>();

  constructor(
    private readonly workspace: Workspace,
    private readonly project: ProjectFolder,
    private readonly hosted: HostedOutcomes,
    private readonly out: Pick<Output, 'warn'>,
  ) {}

  current(): Promise<Contents> {
    return (this.contents ??= this.read());
  }

  /** The next request looks at the disk again. */
  expire(): void {
    this.contents = null;
  }

  private async read(): Promise<Contents> {
    const { workspace, project } = this;
    const id = localId(`project/${project.id}`);
    const localAgents = workspace.listAgents(project);
    const agents = await this.readEach(localAgents, (agent) => {
      const folder = new Folder(workspace.resolve(agent.path), id, {
        inRun: false,
        isElsewhere: (path, isFolder) => isFolder && folderOf(path) === 'runs',
      });
      return readAgent(agent, folder);
    });
    const read = await this.readEach(listLocalRuns(workspace, localAgents).runs, async (run) => {
      const folder = new Folder(run.folder, id, { inRun: true });
      const view = this.known.get(folder.stamp) ?? (await viewRun(run, folder, id));
      return { ...run, stamp: folder.stamp, view };
    });
    this.known = new Map(read.map(({ stamp, view }) => [stamp, view]));
    const outcomes = await this.hosted.find(read);
    const runs = read.map(({ stamp, view }) => {
      const outcome = outcomes.get(stamp);
      return outcome ? withHostedOutcome(view, outcome) : view;
    });
    return {
      project: {
        id,
        local_id: project.id,
        name: project.name,
        default_branch: null,
        restricted: false,
        created_at: agents[0]?.detail.created_at ?? new Date().toISOString(),
      },
      agents,
      runs: runs.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).reverse(),
    };
  }

  /** A folder that cannot be read, as while a run rewrites it, does not hide the others. */
  private async readEach<Place extends { path: string }, Read>(
    places: readonly Place[],
    read: (place: Place) => Promise<Read>,
  ): Promise<Read[]> {
    const found: Read[] = [];
    for (const place of places) {
      try {
        found.push(await read(place));
      } catch (error) {
        this.out.warn({ path: place.path, code: 'unreadable', message: messageOf(error) });
      }
    }
    return found;
  }
}
