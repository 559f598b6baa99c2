import type { ReactNode } from 'react';
import { Outlet } from 'react-router';
import { useGet } from '../api/queries';
import { RunsTable } from '../evidence/runs-table';
import { SearchBox } from '../search/search-box';
import { IS_LOCAL } from '../shell/environment';
import { useCrumbs } from '../start/project-frame';
import { Page, TextLink } from '../ui/page';
import { Loaded } from '../ui/states';
import { Notice, Status } from '../ui/status';
import { useAgent, useAgentPlace } from './agent-context';

const TABS = {
  runs: 'Runs',
  grid: 'Grid',
  scenarios: 'Scenarios',
  features: 'Features',
  profiles: 'Profiles',
  'red-team': 'Red team',
  definition: 'Definition',
  ...(!IS_LOCAL && { versions: 'Versions' }),
};

export function AgentPage(): ReactNode {
  const { path, link } = useAgentPlace();
  const crumbs = useCrumbs(path.project);
  const tabs = [
    { label: 'Summary', to: link([]), end: true },
    ...Object.entries(TABS).map(([segment, label]) => ({ label, to: link([segment]) })),
  ];
  return (
    <Loaded query={useGet('/v1/projects/{project}/agents/{agent}', { path })}>
      {(agent) => (
        <Page
          key={agent.id}
          title={agent.name ?? agent.local_id}
          crumbs={crumbs}
          tabs={tabs}
          actions={
            !IS_LOCAL && <SearchBox project={path.project} query={{ agent: agent.local_id }} />
          }
          badges={
            !IS_LOCAL &&
            agent.version !== null && <Status tone="info">Version {agent.version}</Status>
          }
        >
          {!IS_LOCAL && agent.version === null && <OnlyOnBranch />}
          <Outlet context={agent} />
        </Page>
      )}
    </Loaded>
  );
}

/** An agent that was first synced from a branch has no head, and would look empty. */
function OnlyOnBranch(): ReactNode {
  const { path, link } = useAgentPlace();
  const params = { path, query: { limit: 1 } };
  const branch = useGet('/v1/projects/{project}/agents/{agent}/branches', params).data?.items[0];
  if (!branch) return null;
  return (
    <Notice tone="info" title={`So far this agent is defined only on the branch ${branch.name}`}>
      <TextLink to={link(['scenarios'], { version: branch.version })}>See its scenarios</TextLink>.
      They become the head when the default branch is synced, or when you{' '}
      <TextLink to={link(['versions'])}>promote the branch</TextLink>.
    </Notice>
  );
}

export function RunsTab(): ReactNode {
  return <RunsTable project={useAgentPlace().path.project} agent={useAgent().local_id} />;
}
