import type { ReactNode } from 'react';
import { percent } from '#core';
import type { Disagreement } from '#protocol';
import { useGet } from '../../api/queries';
import { OutcomeBadge } from '../../evidence/badges';
import { ReviewEffect } from '../../evidence/review-effect';
import { JudgementLink } from '../../evidence/scenario-link';
import { SelectFilter, useFilters } from '../../ui/filters';
import { count } from '../../ui/format';
import { links, withQuery } from '../../ui/links';
import { Section, Stat, TextLink } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty, Loaded } from '../../ui/states';
import { Notice, Status } from '../../ui/status';
import { Evidence } from '../../ui/text';
import { ForProject, useProjectChoices } from '../projects';

const STATES = ['settled', 'all'] as const;

export function ReviewsPage(): ReactNode {
  return (
    <ForProject>
      {({ id }) => (
        <>
          <Elsewhere project={id} />
          <Queue project={id} />
          <Agreement project={id} />
        </>
      )}
    </ForProject>
  );
}

function Elsewhere({ project }: { project: string }): ReactNode {
  const names = new Map(useProjectChoices().map(({ value, label }) => [value, label]));
  const others = useGet('/v1/review-queue', {}).data?.projects.filter(({ id }) => id !== project);
  if (!others?.length) return null;
  return (
    <Notice tone="info" title="Other projects have results that await review">
      {others.map(({ id, open }) => (
        <div key={id}>
          <TextLink to={withQuery('/admin/reviews', { project: id })}>{names.get(id)}</TextLink>:{' '}
          {count(open)}
        </div>
      ))}
    </Notice>
  );
}

function Queue({ project }: { project: string }): ReactNode {
  const state = useFilters().choice('state', STATES);
  return (
    <Section
      title="Disagreements"
      about="The uploaded verdict and the hosted judge differ. Open one to read the evidence and settle it."
      actions={<SelectFilter name="state" label="State" none="Open" options={STATES} />}
    >
      <PagedTable
        path="/v1/projects/{project}/review-queue"
        params={{ path: { project }, query: { state } }}
        empty={state ? undefined : <Empty title="Nothing awaits review in this project" />}
        columns={[
          {
            title: 'Scenario',
            cell: (row) => (
              <JudgementLink
                judgement={row}
                to={(trial) => links.result(row.run.id, row.scenario_id, trial)}
              />
            ),
          },
          {
            title: 'Run',
            cell: ({ run }) => (
              <TextLink to={links.run(run.id)}>{`${run.agent} ${run.local_id}`}</TextLink>
            ),
          },
          {
            title: 'Uploaded',
            cell: (row) => (
              <OutcomeBadge outcome={row.uploaded_outcome} compromised={row.uploaded_compromised} />
            ),
          },
          { title: 'Hosted', cell: (row) => <OutcomeBadge {...row} /> },
          { title: 'Review', cell: (row) => <Settlement {...row} /> },
        ]}
      />
    </Section>
  );
}

function Settlement(judgement: Disagreement): ReactNode {
  const { review } = judgement;
  if (!review) return <Status tone="warn">Open</Status>;
  return (
    <>
      <ReviewEffect review={review} judgement={judgement} /> by {review.reviewer.name}
      <Evidence text={review.reason} />
    </>
  );
}

function Agreement({ project }: { project: string }): ReactNode {
  return (
    <Section
      title="How the hosted judge fares"
      about="Of the results that people reviewed, which are mostly the hard ones."
    >
      <Loaded query={useGet('/v1/projects/{project}/judging/agreement', { path: { project } })}>
        {({ reviewed, rate, interval, false_passes, false_failures }) => (
          <div className="stats">
            <Stat label="Reviewed" value={count(reviewed)} />
            <Stat
              label="Confirmed"
              value={percent(rate)}
              note={interval && `95% interval ${interval.map(percent).join(' to ')}`}
            />
            <Stat label="False passes" value={count(false_passes)} note="The reviewer failed it" />
            <Stat
              label="False failures"
              value={count(false_failures)}
              note="The reviewer passed it"
            />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
