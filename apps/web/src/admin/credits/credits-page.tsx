import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { type CreditSummary, LedgerKind } from '#protocol';
import { useGet } from '../../api/queries';
import { SelectFilter, useFilters } from '../../ui/filters';
import { words } from '../../ui/format';
import { Section, Stat } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty, Loaded } from '../../ui/states';
import { Notice } from '../../ui/status';
import { Evidence, Time } from '../../ui/text';
import { amount } from './amount';
import { Budgets } from './budgets';

export function CreditsPage(): ReactNode {
  const kind = useFilters().choice('kind', LedgerKind.options);
  return (
    <>
      <Loaded query={useGet('/v1/credits', {})}>{(summary) => <Balance {...summary} />}</Loaded>
      <Budgets />
      <Section
        title="Ledger"
        about="A model call reserves its worst case, then settles at what it cost."
        actions={<SelectFilter name="kind" label="Kind" options={LedgerKind.options} />}
      >
        <PagedTable
          path="/v1/credits/ledger"
          params={{ query: { kind } }}
          empty={kind ? undefined : <Empty title="No credits have been granted or spent" />}
          columns={[
            { title: 'Entry', cell: ({ number }) => number },
            { title: 'Time', cell: (entry) => <Time at={entry.created_at} /> },
            { title: 'Kind', cell: (entry) => words(entry.kind) },
            { title: 'For', cell: ({ note, model }) => <Evidence text={note ?? model ?? '–'} /> },
            {
              title: 'Change',
              right: true,
              cell: (entry) => (entry.amount > 0 ? '+' : '') + amount(entry.amount),
            },
            { title: 'Balance', right: true, cell: (entry) => amount(entry.balance_after) },
          ]}
        />
      </Section>
    </>
  );
}

function Balance(summary: CreditSummary): ReactNode {
  return (
    <Stack gap="xs">
      {summary.warnings.map((warning) => (
        <Notice key={warning} tone="warn" title={warning} />
      ))}
      <div className="stats">
        <Stat label="Balance" value={amount(summary.balance)} note="Credits" />
        <Stat label="You can spend" value={amount(summary.spendable)} note="Within your budgets" />
        <Stat label="Spent" value={amount(summary.spent_this_month)} note={`In ${summary.month}`} />
        <Stat label="Reserved" value={amount(summary.reserved)} note="For calls under way" />
      </div>
    </Stack>
  );
}
