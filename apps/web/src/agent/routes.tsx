import type { RouteObject } from 'react-router';
import { IS_LOCAL } from '../shell/environment';
import { lazyPage, lazyRoute } from '../shell/lazy-page';

const hostedTabs: RouteObject[] = [
  lazyRoute('versions', () => import('./versions-tab'), 'VersionsTab'),
  lazyRoute('versions/:version', () => import('./version-diff'), 'VersionDiff'),
];

export const agentRoutes: RouteObject[] = [
  {
    path: '/projects/:project/agents/:agent',
    lazy: lazyPage(() => import('./agent-page'), 'AgentPage'),
    children: [
      { index: true, lazy: lazyPage(() => import('./summary-tab'), 'SummaryTab') },
      lazyRoute('runs', () => import('./agent-page'), 'RunsTab'),
      lazyRoute('grid', () => import('./grid-tab'), 'GridTab'),
      lazyRoute('red-team', () => import('./red-team-tab'), 'RedTeamTab'),
      lazyRoute('scenarios', () => import('./definition-lists'), 'ScenariosTab'),
      lazyRoute('features', () => import('./definition-lists'), 'FeaturesTab'),
      lazyRoute('profiles', () => import('./definition-lists'), 'ProfilesTab'),
      lazyRoute('scenarios/:id', () => import('./definition-pages'), 'ScenarioPage'),
      lazyRoute('features/:id', () => import('./definition-pages'), 'FeaturePage'),
      lazyRoute('profiles/:id', () => import('./definition-pages'), 'ProfilePage'),
      lazyRoute('definition', () => import('./definition-pages'), 'DefinitionTab'),
      ...(IS_LOCAL ? [] : hostedTabs),
    ],
  },
];
