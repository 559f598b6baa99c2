import type { RouteObject } from 'react-router';
import { IS_LOCAL } from '../shell/environment';
import { lazyPage, lazyRoute } from '../shell/lazy-page';

const hostedTabs: RouteObject[] = [
  lazyRoute('judging', () => import('./judging-tab'), 'JudgingTab'),
  lazyRoute('gate', () => import('../gate/gate-tab'), 'GateTab'),
  lazyRoute('changes', () => import('./changes-tab'), 'ChangesTab'),
  lazyRoute('revisions', () => import('./revisions-tab'), 'RevisionsTab'),
];

const decision = lazyRoute(
  '/decisions/:decision',
  () => import('../gate/decision-page'),
  'DecisionPage',
);

export const runRoutes: RouteObject[] = [
  {
    path: '/runs/:run',
    lazy: lazyPage(() => import('./run-page'), 'RunPage'),
    children: [
      { index: true, lazy: lazyPage(() => import('./results-tab'), 'ResultsTab') },
      lazyRoute('findings', () => import('./findings-tab'), 'FindingsTab'),
      lazyRoute('files', () => import('./files-tab'), 'FilesTab'),
      lazyRoute('details', () => import('./details-tab'), 'DetailsTab'),
      ...(IS_LOCAL ? [] : hostedTabs),
    ],
  },
  lazyRoute('/runs/:run/results/:scenario', () => import('../result/result-page'), 'ResultPage'),
  lazyRoute('/compare', () => import('../compare/compare-page'), 'ComparePage'),
  ...(IS_LOCAL ? [] : [decision]),
];
