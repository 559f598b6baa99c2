import type { RouteObject } from 'react-router';
import { IS_LOCAL } from '../shell/environment';
import { lazyRoute } from '../shell/lazy-page';

const hostedRoutes: RouteObject[] = [
  lazyRoute('/projects/:project/decisions', () => import('./project-pages'), 'ProjectDecisions'),
  lazyRoute('/projects/:project/import', () => import('../import/import-page'), 'ProjectImport'),
  lazyRoute('/projects/:project/search', () => import('../search/search-page'), 'SearchPage'),
];

export const startRoutes: RouteObject[] = [
  lazyRoute('/', () => import('./projects-page'), 'ProjectsPage'),
  lazyRoute('/projects', () => import('./projects-page'), 'ProjectsPage'),
  lazyRoute('/projects/:project', () => import('./project-pages'), 'ProjectOverview'),
  lazyRoute('/projects/:project/runs', () => import('./project-pages'), 'ProjectRuns'),
  ...(IS_LOCAL ? [] : hostedRoutes),
];
