import type { ReactNode } from 'react';
import type { Project } from '#protocol';
import { useGet } from '../api/queries';
import { SearchBox } from '../search/search-box';
import { IS_LOCAL } from '../shell/environment';
import { useCan } from '../shell/session';
import { usePathParam } from '../ui/filters';
import { links } from '../ui/links';
import { Page, type Place } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';

const PROJECTS = { label: 'Projects', to: '/' };

/** The heading and tabs of the pages at `/projects/:project`. */
export function ProjectFrame({
  children,
}: {
  children: (project: Project) => ReactNode;
}): ReactNode {
  const id = usePathParam('project');
  const home = links.project(id);
  const hosted = [
    { label: 'Receipts', to: `${home}/receipts` },
    { label: 'Gate decisions', to: `${home}/decisions` },
    ...(useCan('evidence:write') ? [{ label: 'Import', to: `${home}/import` }] : []),
  ];
  return (
    <Loaded query={useGet('/v1/projects/{project}', { path: { project: id } })}>
      {(project) => (
        <Page
          title={project.name}
          crumbs={[PROJECTS]}
          badges={project.restricted && <Status tone="info">Restricted</Status>}
          actions={!IS_LOCAL && <SearchBox project={id} />}
          tabs={[
            { label: 'Overview', to: home, end: true },
            { label: 'Runs', to: `${home}/runs` },
            ...(IS_LOCAL ? [] : hosted),
          ]}
        >
          {children(project)}
        </Page>
      )}
    </Loaded>
  );
}

/** The way down to a project, or to one of its agents. */
export function useCrumbs(project: string, agent?: string | null): Place[] {
  const { data } = useGet('/v1/projects/{project}', { path: { project } });
  return [
    PROJECTS,
    { label: data?.name ?? 'Project', to: links.project(project) },
    ...(agent ? [{ label: agent, to: links.agent(project, agent) }] : []),
  ];
}
