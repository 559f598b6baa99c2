import type { ReactNode } from 'react';
import type { Decision, GatedRun } from '#protocol';
import { GateBadge } from '../evidence/badges';
import { Section } from '../ui/page';
import { DataTable } from '../ui/table';
import { Caption, Time } from '../ui/text';
import { SubjectLink } from './decisions-table';

export function Candidates({ decision }: { decision: Decision }): ReactNode {
  const rows = decision.agents.flatMap(({ local_id: agent, candidates }) =>
    candidates.flatMap((candidate) => candidate.runs.map((run) => ({ agent, candidate, run }))),
  );
  if (rows.length === 0) return null;
  return (
    <Section
      title="Runs behind it"
      about="Shards add up. A rerun adds trials, and erases no failure."
    >
      <DataTable
        rows={rows}
        columns={[
          {
            title: 'Agent',
            cell: ({ agent, candidate }) => (
              <>
                {agent}
                <Caption>
                  {[candidate.profile, candidate.agent_version].filter(Boolean).join(' · ')}
                </Caption>
              </>
            ),
          },
          {
            title: 'Decision',
            cell: ({ candidate }) => <GateBadge decision={candidate.decision} />,
          },
          { title: 'Run', cell: ({ run }) => <SubjectLink subject={run} /> },
          { title: 'Part', cell: ({ run }) => describePart(run) },
          {
            title: 'Passed',
            right: true,
            cell: ({ run: { totals } }) => `${totals.passed} of ${totals.planned}`,
          },
          { title: 'Uploaded', cell: ({ run }) => <Time at={run.uploaded_at} /> },
          { title: 'By', cell: ({ run }) => run.uploaded_by.name },
        ]}
      />
    </Section>
  );
}

function describePart({ shard, is_rerun: isRerun }: GatedRun): string {
  if (shard === null) return isRerun ? 'Rerun' : 'First run';
  return `Shard ${shard}${isRerun ? ', rerun' : ''}`;
}
