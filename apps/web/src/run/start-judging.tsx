import { Checkbox, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Run } from '#protocol';
import { api } from '../api/client';
import { useGet } from '../api/queries';
import { ConfirmButton } from '../ui/dialogs';
import { plural } from '../ui/format';
import { BudgetInput, toBudget } from '../ui/budget-input';
import { Loaded } from '../ui/states';

export function StartJudging({ run }: { run: Run }): ReactNode {
  const [budget, setBudget] = useState('');
  const [retry, setRetry] = useState(false);
  const start = (): Promise<unknown> =>
    api.POST('/v1/runs/{run}/judge-jobs', {
      params: { path: { run: run.id } },
      body: {
        revision: run.revision,
        include_test: run.test_mode,
        retry,
        budget: toBudget(budget),
      },
    });
  return (
    <ConfirmButton
      primary
      label="Judge this run"
      title="Judge this run"
      action="Start judging"
      onSubmit={start}
    >
      <Estimate run={run} />
      <BudgetInput value={budget} onChange={setBudget} />
      <Checkbox
        label="Pay to ask again where the model was unable to verify"
        checked={retry}
        onChange={() => setRetry(!retry)}
      />
    </ConfirmButton>
  );
}

function Estimate({ run }: { run: Run }): ReactNode {
  return (
    <Loaded
      query={useGet('/v1/runs/{run}/judging/estimate', {
        path: { run: run.id },
        query: { revision: run.revision },
      })}
    >
      {({ scenarios, model_calls: calls, model, credits, max_credits: most }) => (
        <Text size="sm">
          {plural(scenarios, 'scenario')} to judge.{' '}
          {model === null
            ? 'No model is configured, so only the free checks run.'
            : `${plural(calls, 'call')} to ${model}: about ${credits} credits, and at most ${most}.`}
        </Text>
      )}
    </Loaded>
  );
}
