import { once } from 'node:events';
import { CliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { openBrowser } from '../../output/open-browser.js';
import { plain } from '../../output/text.js';
import { route } from '../../server/server.js';
import { Workspace } from '../../workspace/workspace.js';
import { Access } from '../../local-ui/access.js';
import { Catalogue, type Contents } from '../../local-ui/catalogue.js';
import { HostedOutcomes } from '../../local-ui/hosted-outcomes.js';
import { requirePages } from '../../local-ui/pages.js';
import { serve } from '../../local-ui/serve.js';

export async function openLocal(
  context: Context,
  runId: string | undefined,
  options: { open: boolean; port?: number },
): Promise<CommandResult> {
  const { out } = context;
  const workspace = Workspace.require(context);
  const pages = requirePages(context.env);
  const project = workspace.requireProject();
  const hosted = new HostedOutcomes(context, workspace.folder, project.id);
  const catalogue = new Catalogue(workspace, project, hosted, out);
  const startPage = findStartPage(await catalogue.current(), runId);

  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  const access = new Access();
  const server = await serve({ catalogue, pages, access }, options.port ?? 0);
  const url = access.link(server.origin + startPage);
  out.event('listening', { url });
  out.say(`${url}\n\nReading ${plain(workspace.folder)}. No evidence leaves this machine.`);
  out.say('Reload the page to see new runs. Ctrl-C stops.');
  if (options.open) await openBrowser(context, access.oneTimeLink(server.origin + startPage));

  await stopped;
  server.close();
  return { ok: true, url };
}

function findStartPage({ project, agents, runs }: Contents, runId: string | undefined): string {
  if (runId === undefined) {
    const [only] = agents;
    const agentPage = only && agents.length === 1 ? route`/agents/${only.detail.local_id}` : '';
    return route`/projects/${project.id}` + agentPage;
  }
  const named = runs.find(({ run }) => run.local_id === runId || run.path.endsWith(`/${runId}`));
  if (named) return route`/runs/${named.run.id}`;
  throw new CliError(
    'not_found',
    `The workspace has no run ${JSON.stringify(runId)}.`,
    '`rookery status` lists its runs.',
  );
}
