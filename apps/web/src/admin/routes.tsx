import { Navigate, type RouteObject } from 'react-router';
import { lazyPage, lazyRoute } from '../shell/lazy-page';

export const adminRoutes: RouteObject[] = [
  { path: 'admin', element: <Navigate to="members" replace /> },
  {
    lazy: lazyPage(() => import('./admin-frame'), 'AdminFrame'),
    children: [
      lazyRoute('admin/members', () => import('./people/members-page'), 'MembersPage'),
      lazyRoute('admin/sign-ins', () => import('./people/sign-ins-page'), 'SignInsPage'),
      lazyRoute('admin/tokens', () => import('./access/tokens-page'), 'TokensPage'),
      lazyRoute('admin/ci', () => import('./access/trusts-page'), 'TrustsPage'),
      lazyRoute('admin/projects', () => import('./access/project-page'), 'ProjectPage'),
      lazyRoute('admin/gate', () => import('./gate/gate-page'), 'GatePage'),
      lazyRoute('admin/judge', () => import('./judge/judge-page'), 'JudgePage'),
      lazyRoute('admin/reviews', () => import('./judge/reviews-page'), 'ReviewsPage'),
      lazyRoute('admin/credits', () => import('./credits/credits-page'), 'CreditsPage'),
      lazyRoute('admin/usage', () => import('./credits/usage-page'), 'UsagePage'),
      lazyRoute('admin/alerts', () => import('./credits/alerts-page'), 'AlertsPage'),
      lazyRoute('admin/audit', () => import('./audit/audit-page'), 'AuditPage'),
      lazyRoute('admin/storage', () => import('./storage/storage-page'), 'StoragePage'),
      lazyRoute(
        'admin/organisation',
        () => import('./people/organisation-page'),
        'OrganisationPage',
      ),
    ],
  },
];
