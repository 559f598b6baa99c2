import { Group, Progress, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Budget } from '#protocol';
import { useCan } from '../../shell/session';
import { ConfirmButton, DialogButton } from '../../ui/dialogs';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { ACTIONS } from '../../ui/table';
import { amount } from './amount';
import { BudgetDialog, SCOPES } from './budget-dialog';

const STATES = {
  ok: { tone: 'good', label: 'Within budget' },
  warning: { tone: 'warn', label: 'Past a threshold' },
  exhausted: { tone: 'bad', label: 'Refusing calls' },
} as const;

export function Budgets(): ReactNode {
  const mayManage = useCan('credits:manage');
  return (
    <Section
      title="Monthly budgets"
      about="A call that would pass any budget is refused before it is made. Months are in UTC."
      actions={
        mayManage && (
          <DialogButton primary label="Set a budget">
            <BudgetDialog />
          </DialogButton>
        )
      }
    >
      <PagedTable
        label="Budgets"
        path="/v1/budgets"
        params={{}}
        cursorName="more"
        empty={<Empty title="No budgets: only the balance limits spending" />}
        columns={[
          { title: 'For', cell: (budget) => <b className="evidence">{budget.subject_name}</b> },
          { title: 'Kind', cell: ({ scope }) => SCOPES[scope].label },
          { title: 'Used', width: '25%', cell: (budget) => <Used {...budget} /> },
          {
            title: 'State',
            cell: ({ state }) => <Status tone={STATES[state].tone}>{STATES[state].label}</Status>,
          },
          {
            title: 'Warns at',
            cell: ({ thresholds }) => thresholds.map((share) => `${share}%`).join(', ') || '–',
          },
          { ...ACTIONS, cell: (budget) => mayManage && <Actions budget={budget} /> },
        ]}
      />
    </Section>
  );
}

function Used({ spent, reserved, limit, state }: Budget): ReactNode {
  return (
    <>
      {amount(spent)} of {amount(limit)}
      {reserved > 0 && `, and ${amount(reserved)} reserved`}
      <Progress
        mt={4}
        aria-label="Share used"
        color={`var(--${STATES[state].tone})`}
        value={limit === 0 ? 100 : Math.min(100, (100 * (spent + reserved)) / limit)}
      />
    </>
  );
}

function Actions({ budget }: { budget: Budget }): ReactNode {
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      <DialogButton label="Change">
        <BudgetDialog current={budget} />
      </DialogButton>
      <ConfirmButton
        danger
        label="Remove"
        title={`Remove the budget of ${budget.subject_name}?`}
        action="Remove budget"
        onSubmit={() => SCOPES[budget.scope].remove(budget.subject_id)}
      >
        <Text size="sm">Other budgets and the balance still apply.</Text>
      </ConfirmButton>
    </Group>
  );
}
