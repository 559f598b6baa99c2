import type { ReactNode } from 'react';
import { Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/status';
import { Evidence, Time } from '../../ui/text';
import { Webhooks } from './webhooks';

export function AlertsPage(): ReactNode {
  return (
    <>
      <Webhooks />
      <Section title="Alerts" about="Thresholds that were reached, and calls that were refused.">
        <PagedTable
          path="/v1/credits/alerts"
          params={{}}
          empty={<Empty title="No alerts" />}
          columns={[
            { title: 'Time', cell: (alert) => <Time at={alert.created_at} /> },
            {
              title: 'Kind',
              cell: ({ type }) => (
                <Status tone={type === 'budget.threshold' ? 'warn' : 'bad'}>{type}</Status>
              ),
            },
            { title: 'Message', cell: ({ data }) => <Evidence text={data.message} /> },
          ]}
        />
      </Section>
    </>
  );
}
