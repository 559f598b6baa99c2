import type { ReactNode } from 'react';
import { Section, TextLink } from '../ui/page';
import { PagedTable } from '../ui/paged';
import { Empty } from '../ui/states';
import { Evidence, Time } from '../ui/text';
import { comparisonLink, Mark, SelfReview } from './labels';

export function FixReviews({ project, receipt }: { project: string; receipt?: string }): ReactNode {
  return (
    <Section title="Reviews of fixes" about="Newest first. The latest review of a pair stands.">
      <PagedTable
        path="/v1/projects/{project}/fix-reviews"
        params={{ path: { project }, query: { receipt } }}
        cursorName="reviews"
        empty={<Empty title="No fix has been reviewed" />}
        columns={[
          { title: 'Decision', cell: ({ decision }) => <Mark is={decision} /> },
          { title: 'Note', cell: ({ note }) => <Evidence text={note} /> },
          {
            title: 'Reviewer',
            cell: (review) => (
              <>
                {review.reviewer.name} <SelfReview review={review} />
              </>
            ),
          },
          { title: 'Time', cell: (review) => <Time at={review.created_at} /> },
          {
            title: 'Pair',
            cell: ({ before, after }) => (
              <TextLink to={comparisonLink(before, after)}>Before and after</TextLink>
            ),
          },
        ]}
      />
    </Section>
  );
}
