import { Card, Code } from '@mantine/core';
import type { ReactNode } from 'react';
import { nameOwner, weighsTrials } from '#core';
import type { Decision, GateReason } from '#protocol';
import { useGet } from '../api/queries';
import { GateBadge, OutcomeBadge } from '../evidence/badges';
import { Document } from '../evidence/document';
import { ScenarioLink } from '../evidence/scenario-link';
import { RateStats, TotalsBar } from '../evidence/totals';
import { FailureGroupList } from '../failures/failure-groups';
import { useCrumbs } from '../start/project-frame';
import { usePathParam } from '../ui/filters';
import { count, plural, words } from '../ui/format';
import { links } from '../ui/links';
import { Page, Section, Stat, TextLink } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { DataTable } from '../ui/table';
import { Caption, Evidence, Time } from '../ui/text';
import { Attestation } from './attestation';
import { Candidates } from './candidates';
import { SubjectLink } from './decisions-table';
import { IntervalChart } from './interval-chart';
import { RetireButton } from './retire';

const FIRST_REASONS = 10;

export function DecisionPage(): ReactNode {
  const query = useGet('/v1/decisions/{decision}', {
    path: { decision: usePathParam('decision') },
  });
  return <Loaded query={query}>{(decision) => <Decided decision={decision} />}</Loaded>;
}

type Named = Pick<GateReason, 'agent' | 'profile' | 'scenario_id'>;

/** Null for a scenario that no run of the decision tried. */
function scenarioLink({ subject, agents, scenarios }: Decision, named: Named): string | null {
  if (subject.kind === 'receipt') return links.receipt(subject.id);
  const { agent, profile, scenario_id: id } = named;
  // A decision made before runs were pooled lists no agents, and has just its subject.
  const run =
    agents.length === 0
      ? subject
      : scenarios.find(
          (one) => one.scenario_id === id && one.agent === agent && one.profile === profile,
        )?.run;
  return run && id !== null ? links.result(run.id, id, { revision: run.revision }) : null;
}

function Decided({ decision }: { decision: Decision }): ReactNode {
  const { subject, waivers } = decision;
  const isChanged = ({ code }: GateReason): boolean => code === 'definition_changed';
  const hasSeveral = decision.agents.flatMap(({ candidates }) => candidates).length > 1;
  const failures = useGet(
    '/v1/decisions/{decision}/failure-groups',
    { path: { decision: decision.id } },
    { enabled: decision.decision === 'block' },
  );
  const about = (
    <>
      <SubjectLink subject={subject} /> · <Time at={decision.decided_at} /> · asked by{' '}
      {decision.requested_by.name}
    </>
  );
  return (
    <Page
      title="Gate decision"
      crumbs={useCrumbs(decision.project_id, subject.agent)}
      badges={
        <>
          <GateBadge decision={decision.decision} />
          {decision.partial && <Status tone="warn">{describePartial(decision)}</Status>}
        </>
      }
      about={about}
    >
      {decision.statistics && <IntervalChart statistics={decision.statistics} />}
      <div className="stats">
        <RateStats of={decision} isByTrials={weighsTrials(decision.settings)} />
        <Stat
          label="As the gate counted"
          value={plural(decision.totals.planned, 'scenario')}
          note={<TotalsBar {...decision} />}
        />
        <Stat label="Waived" value={count(decision.waived)} note="Left out of the pass rate" />
      </div>
      <FailureGroupList query={failures} />
      <Reasons
        title="Changed definitions"
        decision={decision}
        reasons={decision.notes.filter(isChanged)}
      />
      <Reasons
        title="Why it is blocked"
        decision={decision}
        reasons={decision.reasons}
        actions={<RetireButton decision={decision} />}
      />
      <Reasons
        title="Noted, without blocking"
        decision={decision}
        reasons={decision.notes.filter((note) => !isChanged(note))}
      />
      <Candidates decision={decision} />
      {waivers.length > 0 && (
        <Section title="Waivers used">
          <DataTable
            rows={waivers}
            columns={[
              { title: 'Scenario', cell: (waiver) => waiver.scenario_id },
              { title: 'Reason', cell: (waiver) => <Evidence text={waiver.reason} /> },
              { title: 'Approved by', cell: (waiver) => waiver.approver.name },
              { title: 'Expires', cell: (waiver) => <Time at={waiver.expires_at} /> },
            ]}
          />
        </Section>
      )}
      <div className="columns">
        <Attestation decision={decision} />
        <Section
          title={`Policy, version ${decision.policy_version}`}
          about="With whatever the request tightened."
        >
          <Card>
            <Document value={decision.settings} />
          </Card>
        </Section>
      </div>
      <Section title="Scenarios">
        <DataTable
          rows={decision.scenarios.toSorted(
            (a, b) => Number(a.standing === 'passed') - Number(b.standing === 'passed'),
          )}
          columns={[
            { title: 'Outcome', width: 140, cell: (row) => <OutcomeBadge {...row} /> },
            {
              title: 'Scenario',
              cell: (row) => {
                const to = scenarioLink(decision, row);
                return to === null ? row.scenario_id : <ScenarioLink {...row} to={to} />;
              },
            },
            ...(hasSeveral ? [{ title: 'Agent', cell: (row: Named) => nameOwner(row) }] : []),
            {
              title: 'Trials passed',
              cell: ({ trials }) =>
                trials && `${trials.passed} of ${trials.passed + trials.failed + trials.undecided}`,
            },
            { title: 'Standing', cell: (row) => words(row.standing) },
            { title: 'Verdict that counted', cell: (row) => words(row.source) },
          ]}
        />
      </Section>
    </Page>
  );
}

function describePartial({ totals, suite_size: all }: Decision): string {
  return all !== null && all > totals.planned ? `Partial: ${totals.planned} of ${all}` : 'Partial';
}

function Reasons({
  title,
  decision,
  reasons,
  actions,
}: {
  title: string;
  decision: Decision;
  reasons: GateReason[];
  actions?: ReactNode;
}): ReactNode {
  if (reasons.length === 0) return null;
  return (
    <Section title={title} actions={actions}>
      <DataTable
        rows={reasons}
        first={FIRST_REASONS}
        columns={[
          {
            title: 'Reason',
            cell: ({ message, remedy }) => (
              <>
                <Evidence text={message} />
                {remedy && <Caption>{remedy}</Caption>}
              </>
            ),
          },
          {
            title: 'Scenario',
            width: 110,
            cell: (reason) => {
              const { scenario_id: id } = reason;
              const to = id === null ? null : scenarioLink(decision, reason);
              return to === null ? id : <TextLink to={to}>{id}</TextLink>;
            },
          },
          { title: 'Code', width: 220, cell: ({ code }) => <Code>{code}</Code> },
        ]}
      />
    </Section>
  );
}
