import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { JudgingSummary, Run } from '#protocol';
import { useGet } from '../api/queries';
import { OUTCOME_OPTIONS, OutcomeBadge, OUTCOMES } from '../evidence/badges';
import { JudgementLink } from '../evidence/scenario-link';
import { TotalsBar } from '../evidence/totals';
import { FlagFilter, SelectFilter, useFilters } from '../ui/filters';
import { plural, words } from '../ui/format';
import { links } from '../ui/links';
import { Section } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { Caption } from '../ui/text';
import { JudgeJobs } from './judge-jobs';
import { revisionOf, useRun } from './run-context';

export function JudgingTab(): ReactNode {
  const run = useRun();
  return (
    <Stack>
      <JudgeJobs run={run} />
      <Loaded
        query={useGet('/v1/runs/{run}/judging', {
          path: { run: run.id },
          query: { revision: run.revision },
        })}
      >
        {(summary) => <Judgements run={run} summary={summary} />}
      </Loaded>
    </Stack>
  );
}

function Judgements({ run, summary }: { run: Run; summary: JudgingSummary }): ReactNode {
  const filters = useFilters();
  const query = {
    revision: run.revision,
    outcome: filters.choice('outcome', OUTCOMES),
    disagrees: filters.choice('disagrees', ['true']),
  };
  return (
    <Section
      title="Hosted verdicts"
      about={`${plural(summary.disagreements, 'disagreement')} with the upload, ${summary.unreviewed} waiting for a review.`}
      actions={<TotalsBar {...summary} />}
    >
      <Group gap="xs">
        <SelectFilter name="outcome" label="Hosted outcome" options={OUTCOME_OPTIONS} />
        <FlagFilter name="disagrees" label="Only disagreements" />
      </Group>
      <PagedTable
        path="/v1/runs/{run}/judgements"
        params={{ path: { run: run.id }, query }}
        columns={[
          {
            title: 'Scenario',
            cell: (row) => (
              <JudgementLink
                judgement={row}
                to={(trial) =>
                  links.result(run.id, row.scenario_id, { ...revisionOf(run), ...trial })
                }
              />
            ),
          },
          { title: 'Uploaded', cell: (row) => <OutcomeBadge outcome={row.uploaded_outcome} /> },
          {
            title: 'Hosted',
            cell: (row) => (
              <>
                <OutcomeBadge {...row} />
                <Caption>{row.reasons.map(words).join(', ')}</Caption>
              </>
            ),
          },
          {
            title: 'Review',
            cell: ({ review, disagrees }) =>
              review ? (
                <OutcomeBadge outcome={review.outcome} />
              ) : (
                disagrees && <Status tone="warn">Needs a review</Status>
              ),
          },
        ]}
      />
    </Section>
  );
}
