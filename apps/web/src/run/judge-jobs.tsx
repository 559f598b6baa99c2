import { Progress, Text } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import type { JudgeJob, JudgeJobStatus, Run } from '#protocol';
import { api } from '../api/client';
import { queryClient, useGet } from '../api/queries';
import { useCan } from '../shell/session';
import { ConfirmButton } from '../ui/dialogs';
import { count, plural, words } from '../ui/format';
import { Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status, type Tone } from '../ui/status';
import { ACTIONS, DataTable } from '../ui/table';
import { Caption, Time } from '../ui/text';
import { StartJudging } from './start-judging';

const RECENT_JOBS = 5;
const TONES: Record<JudgeJobStatus, Tone> = {
  running: 'info',
  done: 'good',
  exhausted: 'warn',
  cancelled: 'neutral',
  failed: 'bad',
};

const isRunning = (job: JudgeJob): boolean => job.status === 'running';

export function JudgeJobs({ run }: { run: Run }): ReactNode {
  const canJudge = useCan('judge:run');
  const jobs = useGet(
    '/v1/projects/{project}/judge-jobs',
    { path: { project: run.project_id }, query: { run: run.id, limit: RECENT_JOBS } },
    { pollWhile: ({ items }) => items.some(isRunning) },
  );
  // As a job gets on, the verdicts below it change.
  const progress = jobs.data?.items
    .map((job) => [job.status, job.scenarios.done, job.questions.done])
    .join();
  useEffect(() => {
    void queryClient.invalidateQueries({
      predicate: ({ queryKey }) => String(queryKey[0]).startsWith('/v1/runs/{run}/judg'),
    });
  }, [progress]);

  return (
    <Section
      title="Hosted judging"
      about="Rookery judges the stored evidence itself: by checks where it can, and by a model where it must."
      actions={canJudge && <StartJudging run={run} />}
    >
      <Loaded query={jobs}>
        {({ items }) => (
          <DataTable
            label="Judging jobs"
            rows={items}
            columns={[
              {
                title: 'Job',
                cell: (job) => (
                  <>
                    <Status tone={TONES[job.status]}>{words(job.status)}</Status>
                    <Text size="xs">{job.stop_message}</Text>
                  </>
                ),
              },
              { title: 'Progress', cell: (job) => <JobProgress job={job} /> },
              { title: 'Credits', right: true, cell: (job) => job.credits },
              {
                title: 'Started by',
                cell: (job) => (job.automatic ? 'Automatic' : job.requested_by.name),
              },
              { title: 'Started', cell: (job) => <Time at={job.created_at} /> },
              { ...ACTIONS, cell: (job) => canJudge && isRunning(job) && <StopJob job={job} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function JobProgress({ job: { scenarios, questions } }: { job: JudgeJob }): ReactNode {
  const share = (scenarios.done + questions.done) / Math.max(1, scenarios.total + questions.total);
  return (
    <>
      <Progress value={100 * share} size="sm" aria-label="Progress" />
      <Caption>
        {count(scenarios.done)} of {plural(scenarios.total, 'scenario')}, {count(questions.done)} of{' '}
        {plural(questions.total, 'model call')}
      </Caption>
    </>
  );
}

function StopJob({ job }: { job: JudgeJob }): ReactNode {
  return (
    <ConfirmButton
      label="Stop"
      title="Stop judging"
      action="Stop"
      danger
      onSubmit={() =>
        api.POST('/v1/judge-jobs/{job}/cancel', { params: { path: { job: job.id } } })
      }
    >
      What is judged so far is kept. Calls under way finish, and are paid for.
    </ConfirmButton>
  );
}
