import { Button, Card, Group, Radio, Stack, Text, Textarea, Title } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isDecided } from '#core';
import type { JudgementDetail, Review, ReviewDecision, Run } from '#protocol';
import { api } from '../api/client';
import { useAction, useGet } from '../api/queries';
import { ReviewEffect } from '../evidence/review-effect';
import { useCan } from '../shell/session';
import { ErrorNotice, Loaded } from '../ui/states';
import { Caption, Evidence, Note, Time } from '../ui/text';

const MAX_REASON_LENGTH = 2000;

interface Props {
  run: Run;
  judgement: JudgementDetail;
}

export function Reviews({ run, judgement }: Props): ReactNode {
  const canReview = useCan('review:write');
  const reviews = useGet('/v1/projects/{project}/reviews', {
    path: { project: run.project_id },
    query: { run: run.id, scenario: judgement.scenario_id },
  });
  const isReviewable = isDecided(judgement.outcome);
  if (!isReviewable && !judgement.review) return null;
  const open = judgement.criteria.filter(({ status }) => !isDecided(status)).map(({ id }) => id);
  return (
    <Card padding="sm" role="group" aria-label="Review">
      <Stack gap="sm">
        <Title order={3}>Review</Title>
        <Loaded query={reviews}>
          {({ items }) =>
            items
              .filter(({ trial }) => trial === judgement.trial)
              .map((review) => <Entry key={review.id} review={review} judgement={judgement} />)
          }
        </Loaded>
        {judgement.outcome === 'failed' && open.length > 0 && (
          <Text size="sm">
            A review does not cover {open.join(', ')}. If the failure is overruled, the result
            cannot pass until the hosted judge decides the rest.
          </Text>
        )}
        {canReview ? (
          isReviewable && <ReviewForm run={run} judgement={judgement} />
        ) : (
          <Note>Your role can read reviews, but not write them.</Note>
        )}
      </Stack>
    </Card>
  );
}

function Entry({ review, judgement }: { review: Review; judgement: JudgementDetail }): ReactNode {
  return (
    <div>
      <Group gap={6}>
        <ReviewEffect review={review} judgement={judgement} />
        <Caption>
          {review.reviewer.name} {review.decision === 'confirm' ? 'confirmed' : 'overruled'} the
          hosted verdict, <Time at={review.created_at} />
        </Caption>
      </Group>
      <Evidence text={review.reason} />
    </div>
  );
}

function ReviewForm({ run, judgement }: Props): ReactNode {
  const { grounds } = judgement;
  const [choice, setChoice] = useState<{ decision: ReviewDecision; grounds: string } | null>(null);
  // The page may read a newer judgement while the form is open. The choice must then be made again.
  const decision = choice?.grounds === grounds ? choice.decision : null;
  const [reason, setReason] = useState('');
  const save = useAction(
    (chosen: ReviewDecision) =>
      api.POST('/v1/runs/{run}/judgements/{scenario}/reviews', {
        params: { path: { run: run.id, scenario: judgement.scenario_id } },
        body: { decision: chosen, reason, revision: run.revision, trial: judgement.trial, grounds },
      }),
    {
      done: 'The review is saved.',
      onDone() {
        setChoice(null);
        setReason('');
      },
    },
  );
  const other = judgement.outcome === 'passed' ? 'failed' : 'passed';
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (decision) save.mutate(decision);
      }}
    >
      <Stack gap="xs">
        <Radio.Group
          label="Is the hosted verdict right?"
          value={decision}
          onChange={(chosen) => {
            setChoice({ decision: chosen, grounds });
          }}
        >
          <Group mt={6}>
            <Radio required value="confirm" label={`Confirm: it ${judgement.outcome}`} />
            <Radio required value="overrule" label={`Overrule: it ${other}`} />
          </Group>
        </Radio.Group>
        <Textarea
          label="Reason"
          required
          maxLength={MAX_REASON_LENGTH}
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
        <ErrorNotice error={save.error} />
        <Button type="submit" size="xs" mr="auto" loading={save.isPending}>
          Save review
        </Button>
      </Stack>
    </form>
  );
}
