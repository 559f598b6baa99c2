import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { FailureGroups, Run } from '#protocol';
import { api } from '../api/client';
import { useGet } from '../api/queries';
import { useCan } from '../shell/session';
import { BudgetInput, toBudget } from '../ui/budget-input';
import { ConfirmButton } from '../ui/dialogs';
import { plural } from '../ui/format';
import { FailureGroupList, isBeingAnalysed } from './failure-groups';

export function RunFailures({ run }: { run: Run }): ReactNode {
  const hasFailures = run.totals.failed + run.totals.unverifiable > 0;
  const query = useGet(
    '/v1/runs/{run}/failure-groups',
    { path: { run: run.id }, query: { revision: run.revision } },
    { enabled: hasFailures, pollWhile: isBeingAnalysed },
  );
  if (!hasFailures) return null;
  const explain = query.data && <ExplainButton run={run} failures={query.data} />;
  return <FailureGroupList query={query} actions={explain} />;
}

function ExplainButton({ run, failures }: { run: Run; failures: FailureGroups }): ReactNode {
  const [budget, setBudget] = useState('');
  const open = failures.groups.filter(({ analysis }) => analysis?.status !== 'done');
  if (!useCan('judge:run') || open.length === 0 || isBeingAnalysed(failures)) return null;
  const start = (): Promise<unknown> =>
    api.POST('/v1/runs/{run}/analyses', {
      params: { path: { run: run.id } },
      body: { revision: run.revision, retry: true, budget: toBudget(budget) },
    });
  return (
    <ConfirmButton
      label="Ask the model why"
      title="Ask the model why"
      action="Ask"
      onSubmit={start}
    >
      <Text size="sm">
        The model reads one example of each group, in {plural(open.length, 'call')}. Each answer is
        a hypothesis, and changes no outcome.
      </Text>
      <BudgetInput value={budget} onChange={setBudget} />
    </ConfirmButton>
  );
}
