import { ChartLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { RunFilter } from '../evidence/run-filter';
import { IS_LOCAL } from '../shell/environment';
import { SelectFilter } from '../ui/filters';
import { TextLink } from '../ui/page';
import { Empty } from '../ui/states';
import { Note } from '../ui/text';
import { useAgentPlace } from './agent-context';

const WINDOWS = [10, 30, 100].map((runs) => ({ value: String(runs), label: `Last ${runs} runs` }));

export function WindowFilters(): ReactNode {
  const { path } = useAgentPlace();
  return (
    <>
      <SelectFilter name="runs" label="Runs covered" none="Recent runs" options={WINDOWS} />
      {!IS_LOCAL && <RunFilter name="branch" {...path} />}
      <RunFilter name="profile" {...path} />
    </>
  );
}

export function NoTrend(): ReactNode {
  const { link } = useAgentPlace();
  return (
    <Empty icon={ChartLine} title="No runs to draw a trend from">
      <Note>Test runs, and runs that are still being verified, are left out.</Note>
      <TextLink to={link(['runs'])}>See all runs</TextLink>
    </Empty>
  );
}
