import { AppError, notFound } from '#protocol';
import type { Contents } from '../catalogue.js';
import { AGENT_ROUTES } from './agents.js';
import { COMPARE_ROUTES } from './compare.js';
import { FAILURE_ROUTES } from './failures.js';
import { isCalled, LocalRequest } from './request.js';
import { RUN_ROUTES } from './runs.js';
import { TREND_ROUTES } from './trends.js';
import { WORKSPACE_ROUTES } from './workspace.js';

const ROUTES = [
  WORKSPACE_ROUTES,
  AGENT_ROUTES,
  RUN_ROUTES,
  FAILURE_ROUTES,
  COMPARE_ROUTES,
  TREND_ROUTES,
]
  .flatMap((routes) => Object.entries(routes))
  .map(([path, handle]) => ({
    pattern: new RegExp(`^/v1/${path.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`),
    handle,
  }));

/** The server's read routes, as far as a workspace can answer them. */
export function answer(contents: Contents, { pathname, searchParams }: URL): unknown {
  for (const { pattern, handle } of ROUTES) {
    const match = pattern.exec(pathname);
    if (!match) continue;
    const request = new LocalRequest(contents, match.groups ?? {}, searchParams);
    const project = request.param('project');
    if (project !== '' && !isCalled(contents.project, project)) throw notFound('project');
    return handle(request);
  }
  throw new AppError('not_found', 'Only a server has this; a workspace does not.');
}
