import { type AgentCommitted, DefinitionsCommitted, zip } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import type { Output } from '../../output/output.js';
import { plain, state } from '../../output/text.js';
import { HostedProject } from '../../server/hosted-project.js';
import { route, Server } from '../../server/server.js';
import { HeldTrees } from '../../upload/held-trees.js';
import { type SecretOptions, Uploader } from '../../upload/uploader.js';
import { readGitRef } from '../../workspace/git.js';
import { SyncMemory } from '../../workspace/sync-memory.js';
import { TreeScanner } from '../../workspace/tree-scanner.js';
import { Workspace } from '../../workspace/workspace.js';

export interface SyncOptions extends SecretOptions {
  force?: boolean;
}

export async function sync(context: Context, options: SyncOptions): Promise<CommandResult> {
  const { out } = context;
  const server = Server.connect(context);
  const workspace = Workspace.require(context);
  const local = workspace.requireProject();
  const localAgents = workspace.listAgents(local);
  const { limits } = await server.meta();
  const project =
    (await HostedProject.find(server, local.id)) ?? (await HostedProject.create(server, local));

  const held = new HeldTrees(out);
  const scanner = new TreeScanner(limits, out);
  const ownTree = held.attempt('', () => scanner.scanProjectFiles(workspace, local));
  const scanned = localAgents.flatMap((agent) => {
    const parts = held.attempt(agent.path, () => scanner.scanAgent(workspace, agent));
    return parts ? { ...parts, path: agent.path, trees: [parts.definitions, parts.profiles] } : [];
  });

  const memory = new SyncMemory(workspace.folder, project.info.id, out);
  const uploader = new Uploader({ project, limits, memory, held, out }, options);
  const [own] = await uploader.upload(
    ownTree ? [{ path: '', trees: [ownTree], tree: ownTree }] : [],
  );
  const agents = await uploader.upload(scanned);
  if (Object.keys(memory.data.conflicts).length > 0) {
    memory.adoptPromoted(await project.listAgents());
  }
  const committed = await uploader.commit(own ? [own, ...agents] : agents, () =>
    server.post(DefinitionsCommitted, project.path('/sync/definitions'), {
      git: readGitRef(workspace.root, context.env),
      force: options.force,
      project_files: own && { tree: uploader.refOf(own.tree), base: memory.data.project_files },
      agents: agents.map(({ path, definitions, profiles }) => ({
        path,
        definitions: uploader.refOf(definitions),
        profiles: uploader.refOf(profiles),
        base: memory.data.agents[path],
      })),
    }),
  );

  if (own) memory.data.project_files = uploader.refOf(own.tree).digest;
  for (const [{ path, definitions, profiles }, { base, branch }] of zip(agents, committed.agents)) {
    if (base) memory.setBase(path, base);
    if (branch?.reason === 'conflict') {
      memory.data.conflicts[path] = {
        definitions: uploader.refOf(definitions).digest,
        profiles: uploader.refOf(profiles).digest,
      };
    }
  }
  await memory.save();

  for (const warning of committed.warnings) out.warn(warning);
  show(committed.agents, out);
  out.say(server.url + route`/projects/${project.info.id}`);
  return {
    ...held.toResult(),
    project: project.info,
    agents: committed.agents,
    bytes_sent: uploader.bytesSent,
  };
}

function show(agents: readonly AgentCommitted[], out: Output): void {
  const rows = agents.map((agent) => ({
    Agent: plain(agent.local_id),
    Outcome: state(agent.outcome),
    Version: agent.version,
    'Profile revision': agent.profile_revision,
  }));
  out.list(rows, 'No agent was synced.');
  for (const { local_id: id, branch, tree, head_version: head } of agents) {
    if (branch) {
      const why =
        branch.reason === 'conflict'
          ? 'the head has moved since your last sync'
          : 'this checkout is not on the default branch';
      out.notice(
        'branched',
        `${id} is kept as the branch ${branch.name}, because ${why}. \`rookery sync --force\` makes it the head.`,
      );
    } else if (tree === 'behind') {
      out.notice(
        'behind',
        `The head of ${id} has moved on (version ${head ?? 0}). \`rookery pull\` gets it.`,
      );
    }
  }
}
